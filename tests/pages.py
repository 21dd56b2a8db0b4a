"""Read an HTML report as its reader sees it."""

import base64
from xml.etree import ElementTree

from bs4 import BeautifulSoup


def parse(html):
    return BeautifulSoup(html, "html.parser")


def texts(page, selector):
    return [element.get_text() for element in page.select(selector)]


def picture(image):
    return base64.b64decode(image["src"].partition(",")[2])


def plot_texts(page, title):
    svg = ElementTree.fromstring(picture(page.find("img", alt=f"Plot: {title}")))
    return [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]


def entries(page):
    return dict(zip(texts(page, "dt"), texts(page, "dd"), strict=True))
