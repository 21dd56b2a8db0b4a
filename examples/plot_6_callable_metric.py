"""
A metric on your own objects
============================

Any function of two objects can be the metric. Here the objects are alloys, held as dicts, and the
distance is the share of one alloy's mass that must be replaced to make the other.
"""

# %%
# The compositions are rough percentages by mass.
import matplotlib.pyplot as plt

from skmvca import MinVarianceClustering
from skmvca.plot import DendrogramDisplay

alloys = {
    "Cartridge brass": {"Cu": 70, "Zn": 30},
    "Muntz metal": {"Cu": 60, "Zn": 40},
    "Bronze": {"Cu": 88, "Sn": 12},
    "Cupronickel": {"Cu": 75, "Ni": 25},
    "Stainless steel": {"Fe": 74, "Cr": 18, "Ni": 8},
    "Invar": {"Fe": 64, "Ni": 36},
    "Cast iron": {"Fe": 95, "C": 3, "Si": 2},
    "Solder": {"Sn": 63, "Pb": 37},
    "Pewter": {"Sn": 92, "Sb": 6, "Cu": 2},
}


def replaced_share(a, b):
    return 1 - sum(min(a[element], b[element]) for element in a.keys() & b.keys()) / 100


model = MinVarianceClustering(3, metric=replaced_share).fit(list(alloys.values()))
names = list(alloys)
DendrogramDisplay.from_estimator(model, names=names)

# %%
# New objects are placed by the same function.
[cluster] = model.predict([{"Cu": 60, "Ni": 20, "Zn": 20}])
print("Nickel silver joins the cluster around", names[model.medoid_indices_[cluster]])
plt.show()
