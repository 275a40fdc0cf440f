"""Methods for the user's own phrases, and their changes to the word filter."""

from ngramdb.errors import UsageError
from ngramdb.loader import check_exists
from ngramdb.store.base import Base


class Teaching(Base):
    def learn(self, text: str) -> int:
        """Learn each line of the text as a phrase. Returns how many there were."""
        check_exists(self.files)
        return self._personal.learn(text)

    def learned(self) -> list[str]:
        """Every learned phrase, oldest first."""
        check_exists(self.files)
        return [phrase for _, phrase, _ in self._personal.changes().phrases]

    def forget(self, text: str | None = None, *, all: bool = False) -> int:
        """Erase a word or phrase wherever it was learned, or `all` that was. Returns the phrases changed."""
        if all == (text is not None):
            raise UsageError("give either the word or phrase to forget, or --all for everything")
        return self._personal.forget(text)

    def block(self, word: str) -> None:
        """Never offer this word, unless the filter is off."""
        check_exists(self.files)
        self._personal.rule(word, blocked=True)

    def allow(self, word: str) -> None:
        """Offer this word although a list, or `block`, names it."""
        check_exists(self.files)
        self._personal.rule(word, blocked=False)

    def rules(self) -> dict[str, list[str]]:
        """The words given to `block` and to `allow`."""
        rules = sorted(self._personal.changes().rules.items())
        return {
            "blocked": [w for w, blocked in rules if blocked],
            "allowed": [w for w, blocked in rules if not blocked],
        }
