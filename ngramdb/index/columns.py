"""The columns of an open index, model file or search cache."""

from typing import Any

from ngramdb.index.file import IndexFile
from ngramdb.kernel.vocabulary import Strings
from ngramdb.text.tokenisers import TOKENISERS


class MappedColumns:
    def __init__(self, file: IndexFile) -> None:
        self.file, self.footer, self.data = file, file.footer, file.map()
        self.tokeniser = TOKENISERS[self.footer["tokens"]]

    def column(self, name: str) -> Any:
        start, stop, kind = self.footer["columns"][name]
        return memoryview(self.data)[start:stop].cast(kind)

    def strings(self, name: str) -> Strings:
        return Strings(self.column(f"{name}_offsets"), self.column(f"{name}_data"))
