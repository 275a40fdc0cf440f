"""Which stores are mixed, under what names, and with what share of the probability."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ngramdb.config import Config
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.files import Files, write_beside
from ngramdb.options import MIX, STORE, WEIGHTS

#: One for each store, in the order of their names. They sum to 1, or are none where nothing is mixed in.
Shares = tuple[float, ...]
#: Shares by the names of the stores, or the same as text: `news=0.7,blogs=0.3`.
Weights = Mapping[str, float] | str


@dataclass(frozen=True)
class Recipe:
    #: The files of each store by its name, the opened one first.
    stores: dict[str, Files]
    #: The shares that the settings give.
    given: dict[str, float]

    @classmethod
    def of(cls, files: Files, config: Config) -> "Recipe":
        """A store's name is its file's stem. One that is named again, the opened one too, counts once."""
        stores: dict[str, Files] = {}
        given = {}
        opened = config.path(config.get(STORE))  # it may be a link, whose own name is the one that is known
        mixed = [(config.path(path), share) for path, share in config.settings.get(MIX.name, {}).items()]
        for path, share in [(opened if Files(opened).store == files.store else files.store, None), *mixed]:
            found = Files(path)
            known = [name for name, each in stores.items() if each.store == found.store]
            name = known[0] if known else _unused(path, stores)
            stores[name] = found
            if share is not None:
                given[name] = share
        return cls(stores, given)

    @property
    def is_mixed(self) -> bool:
        return len(self.stores) > 1

    def shares(self) -> Shares:
        """Those given. The other stores divide what is left as `refit` found best, or else equally."""
        if not self.is_mixed:
            return ()
        fitted = next((each for each in self._fitted() if each.keys() == self.stores.keys()), {})
        return self.weighed(tuple(fitted.get(name, 1.0) for name in self.stores), self.given)

    def weighed(self, usual: Shares, weights: Mapping[str, float]) -> Shares:
        """The stores that have no weight divide what is left, in the proportions of their usual shares."""
        if unknown := [name for name in weights if name not in self.stores]:
            known = ", ".join(self.stores) if self.is_mixed else "the stores of --mix, but none was given"
            raise UsageError(f"no store is named {unknown[0]!r:.60}; weights go by the names of {known}")
        if not self.is_mixed:
            return ()
        rest = {name: share for name, share in zip(self.stores, usual, strict=True) if name not in weights}
        total, usual_total = sum(weights.values()), sum(rest.values())
        if rest and total > 1 + 1e-9:
            raise UsageError(
                f"the weights add up to {total:g}, which leaves no share for {', '.join(rest)}; "
                "give shares that add up to 1 or less, such as 0.3, or weigh every store"
            )
        if not rest and not total:
            raise UsageError("every store's weight is 0; give one of them more")
        left = max(1 - total, 0.0)
        for name, share in rest.items():
            rest[name] = left * (share / usual_total if usual_total else 1 / len(rest))
        return tuple(
            rest[name] if name in rest else weights[name] / (1 if rest else total) for name in self.stores
        )

    def keep(self, shares: Sequence[float]) -> None:
        """Save fitted shares beside the opened store, in place of any for the same stores."""
        kept = [each for each in self._fitted() if each.keys() != self.stores.keys()]
        kept.append(dict(zip(self.stores, shares, strict=True)))
        write_beside(self.opened, self.opened.shares, json.dumps(kept, indent=2) + "\n")

    @property
    def opened(self) -> Files:
        return next(iter(self.stores.values()))

    def _fitted(self) -> list[dict[str, float]]:
        try:
            return [WEIGHTS.check(each) for each in json.loads(self.opened.shares.read_bytes())]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, TypeError, UsageError) as error:
            raise NgramdbError(
                f"cannot read the shares in {self.opened.shares}; delete it, and refit if you like"
            ) from error


def _unused(path: Path, names: Mapping[str, object]) -> str:
    stem = path.stem.encode(errors="replace").decode()
    return next(name for name in (f"{stem}-{n}" if n > 1 else stem for n in count(1)) if name not in names)
