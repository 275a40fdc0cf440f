"""The terminal prompt behind `ngramdb type`."""

from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from ngramdb.cli.output import printable
from ngramdb.model.suggestion import Suggestion


def lines(suggest: Callable[[str], list[Suggestion]], joiner: str) -> Iterator[str]:
    """Each line that the user finishes, until Ctrl-D or Ctrl-C."""
    keys = KeyBindings()

    def offered() -> list[Suggestion]:
        return suggest(session.default_buffer.document.text_before_cursor)[:9]

    def toolbar() -> StyleAndTextTuples:
        shown: StyleAndTextTuples = []
        for at, each in enumerate(offered()):
            shown += [("", f" Alt-{at + 1} " if at else " Tab "), ("bold", f"{printable(each.word)}  ")]
        return shown or [("", " no suggestion")]

    def pick(at: int, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        for each in offered()[at : at + 1]:
            buffer.delete_before_cursor(len(each.replaces))
            after_mark = buffer.document.text_before_cursor[-1:] in tuple(".,;:!?)") and not each.replaces
            buffer.insert_text(joiner * after_mark + each.word + joiner)

    keys.add("tab")(lambda event: pick(0, event))
    for digit in "123456789":
        keys.add("escape", digit)(lambda event: pick(int(event.data) - 1, event))

    session: PromptSession[str] = PromptSession("> ", key_bindings=keys, bottom_toolbar=toolbar)
    while True:
        try:
            yield session.prompt()
        except (EOFError, KeyboardInterrupt):
            return
