"""Room for lookups that run side by side, so that the processor waits for all their memory at once."""

LANES = 256


class Lanes:
    """The first `size` entries of each list are in use."""

    def __init__(self) -> None:
        self.size = 0
        #: The caller's: a node, the word that is sought after it, and where in the caller's data they belong.
        self.nodes = [0] * 256
        self.words = [0] * 256
        self.places = [0] * 256
        #: The trie's: the node's record and stats, and its children.
        self.records = [0] * 256
        self.stats = [0] * 256
        self.firsts = [0] * 256
        self.stops = [0] * 256
        self.fanouts = [0] * 256
        #: How many steps each lane's search takes.
        self.steps = [0] * 256
        #: The searches, longest first: the lane, its word, the child that it has reached, and its last child.
        self.owners = [0] * 256
        self.sought = [0] * 256
        self.floors = [0] * 256
        self.lasts = [0] * 256
        #: For each number of steps, how many searches take at least that many.
        self.needing = [0] * 32
