"""The limits past which a page is `over_limit`. Each is far above what real pages need."""

MAX_BYTES = 20_000_000
MAX_PARSED_BYTES = 5 * MAX_BYTES  # the parser copies the attributes of an element that it reopens
MAX_NESTING = 2_000
MAX_NODES = 1_000_000
MAX_LEAVES = 200_000
MAX_TOKENS = 3_000_000
MAX_DECODER_STEPS = 40_000_000
MAX_XML_DEPTH = 200

# Embedded data past these limits is passed over, and the rest of the page is read.
MAX_DATA_CHARS = 5_000_000
MAX_DATA_VALUES = 100_000
MAX_DATA_DEPTH = 40
MAX_LITERALS = 1_000
