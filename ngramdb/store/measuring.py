"""Methods for measuring."""

from ngramdb.store.base import Base


class Measuring(Base):
    pass
