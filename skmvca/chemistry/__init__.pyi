from ._parsing import holds_structures as holds_structures
from ._parsing import parse_structure as parse_structure
from ._structures import Structures as Structures
from ._structures import read_structures as read_structures
from ._transformer import FingerprintTransformer as FingerprintTransformer
