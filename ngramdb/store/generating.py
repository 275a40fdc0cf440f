"""Methods for generating."""

from ngramdb.store.base import Base


class Generating(Base):
    pass
