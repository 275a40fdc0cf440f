"""Methods for exporting."""

from ngramdb.store.base import Base


class Exporting(Base):
    pass
