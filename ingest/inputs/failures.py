"""Why files could not be read, gathered so that one run names them all."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs import archives
from ngramdb.ingest.inputs.request import Request

#: After one of these, an archive's next member can still be read.
OF_CONTENT = (NgramdbError, UnicodeError, pa.ArrowInvalid)
#: zipfile raises RuntimeError for a member that is encrypted, or packed by a method that it lacks.
OF_FILE = (OSError, RuntimeError, *archives.DAMAGE_ERRORS)


@dataclass(frozen=True)
class Failure:
    label: str
    message: str | None = None
    encoding: str | None = None  # which it is not in, if that is the cause


def of(error: Exception, label: str, request: Request) -> Failure:
    if isinstance(error, UnicodeError):
        return Failure(
            label, encoding=getattr(error, "encoding", "").replace("charmap", "") or request.encoding
        )
    if isinstance(error, NgramdbError):
        return Failure(label, str(error))
    cause = " ".join(str(getattr(error, "strerror", None) or error).split())
    # bz2 reports damage as an OSError with no number.
    if isinstance(error, archives.DAMAGE_ERRORS) or cause == "Invalid data stream":
        return Failure(
            label,
            f"cannot read {label}, which is damaged or cut short ({cause}); "
            "download or pack it again, or leave it out with --exclude",
        )
    return Failure(label, f"cannot read {label} ({cause}); mend it, or leave it out with --exclude")


def check(failures: Sequence[Failure]) -> None:
    failures = list({failure.label: failure for failure in reversed(failures)}.values())[::-1]
    messages = [failure.message for failure in failures if failure.message]
    for encoding in dict.fromkeys(failure.encoding for failure in failures if failure.encoding):
        labels = [failure.label for failure in failures if failure.encoding == encoding]
        verb, them = ("is", "it") if len(labels) == 1 else ("are", "them")
        messages.append(
            f"{', '.join(labels)} {verb} not {encoding} text; leave {them} out with --exclude, or, if text, "
            f"save {them} as UTF-8 or ingest {them} apart with --source NAME and --encoding windows-1252 "
            "or the like, as that option would garble UTF-8 files"
        )
    if len(failures) > 1:
        raise NgramdbError(f"{len(failures):,} files cannot be read: " + ". Also, ".join(messages))
    if failures:
        raise NgramdbError(messages[0])
