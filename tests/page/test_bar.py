"""Editing with the suggestion bar on another's page, in Chromium and Firefox. `|` is the caret."""

import random
import re

import pytest

from tests.page.stand_in import bad_gateway, hang_up

PAGE = """<!doctype html><button id="first">First</button>{field}<button id="next">Next</button>
<script src="/static/suggest.js"></script>
<script>
  const field = document.querySelector("textarea, input"), errors = [];
  addEventListener("error", ({{ message }}) => errors.push(message));
  addEventListener("unhandledrejection", ({{ reason }}) => errors.push(String(reason)));
  field.addEventListener("ngramdb:suggestions", () => (window.answered = field.value));
  const bar = ngramdb.attach(field);
</script>"""
AREA = '<textarea rows="3" cols="40" style="font: 20px monospace"></textarea>'
WORDS = (
    "[...document.querySelectorAll('.ngramdb-bar button:not([hidden]) bdi')].map((each) => each.textContent)"
)
TEXT = "field.value.slice(0, field.selectionStart) + '|' + field.value.slice(field.selectionEnd)"
# Looks after each event of the bar's or the field's, and now and then besides.
UNTIL = """(wanted) => new Promise((resolve) => {{
  const began = Date.now(), events = ["input", "ngramdb:suggestions"];
  const look = () => {{
    const found = {expression};
    if (JSON.stringify(found) !== JSON.stringify(wanted) && Date.now() - began < 20000) return;
    clearInterval(timer);
    for (const type of events) field.removeEventListener(type, look);
    resolve(found);
  }};
  const timer = setInterval(look, 20);
  for (const type of events) field.addEventListener(type, look);
  look();
}})"""


class User:
    def __init__(self, tab, stand_in):
        self.tab, self.stand_in = tab, stand_in

    def open(self, field=AREA):
        self.stand_in.pages["/form"] = PAGE.format(field=field)
        self.tab.goto(f"{self.stand_in.url}/form")
        self.sees("Boolean(document.querySelector('.ngramdb-bar'))", True)
        return self

    def get(self, expression):
        return self.tab.evaluate(f"() => {expression}")

    def sees(self, expression, wanted):
        assert self.tab.evaluate(UNTIL.format(expression=expression), wanted) == wanted

    def has(self, text):
        self.sees(TEXT, text)

    def starts_with(self, text):
        script = """(text) => {
          field.blur();
          field.value = text.replace("|", "");
          field.focus();
          field.setSelectionRange(text.indexOf("|"), text.indexOf("|"));
          bar.refresh();
        }"""
        self.tab.evaluate(script, text)

    def types(self, keys):
        """Text, with named keys in braces."""
        for at, piece in enumerate(re.split("[{}]", keys)):
            if piece:
                (self.tab.keyboard.press if at % 2 else self.tab.keyboard.type)(piece)

    def clicks(self, element, x=5, count=1):
        box = self.get(f"({element}).getBoundingClientRect().toJSON()")
        self.tab.mouse.click(box["x"] + x, box["y"] + 14, click_count=count)

    def picks(self, word):
        self.sees(f"{WORDS}.includes({word!r})", True)
        self.types(f"{{Alt+{self.get(WORDS).index(word) + 1}}}")

    def offered(self):
        self.sees("window.answered === field.value", True)
        return self.get(WORDS)


@pytest.fixture
def user(tab, stand_in):
    user = User(tab, stand_in)
    yield user
    assert user.get("errors") == []


def test_tab_moves_on_unless_the_user_is_typing(user):
    user.open('<input value="We the peo">')
    user.get("document.querySelector('#first').focus()")
    user.types("{Tab}{Tab}")
    assert user.get("[field.value, document.activeElement.id]") == ["We the peo", "next"]
    user.open().starts_with("|")
    user.types("We the peo{Control+a}{Tab}")
    assert user.get("[field.value, document.activeElement.id]") == ["We the peo", "next"]
    user.starts_with("We the peo|")
    user.types("{Tab}")
    assert user.get("[field.value, document.activeElement.id]") == ["We the peo", "next"]
    user.starts_with("We the pe|")
    user.types("o{Tab}")
    user.has("We the people |")


def test_a_pick_changes_only_its_word_and_the_next_key_settles_the_space(user):
    user.open()
    for start, keys, end in [
        ("our famly|-owned farms", "{Alt+1}", "our family|-owned farms"),
        ("Our natoin|'s future", "{Alt+1}", "Our nation|'s future"),
        ('"we the peple|" and', "{Alt+1}", '"we the people|" and'),
        ("we the peple|—all", "{Alt+1}", "we the people|—all"),
        ("We the peo|\nnext", "{Alt+1}", "We the people|\nnext"),
        ("We the |\nnext", "peo{Tab}.", "We the people.|\nnext"),
        ("We the |\nnext", "peo{Tab}of", "We the people of|\nnext"),
        ("We the |\nnext", "peo{Tab}{Tab}{Tab}", "We the people of the|\nnext"),
        ("We the |States", "peo{Tab}", "We the people |States"),
        ("|", '"We the peo{Tab}"', '"We the people"|'),
        ("|", 'We the peo{Tab}"of', 'We the people "of|'),
        ("|", "(and Cong{Tab})", "(and Congress)|"),
        ("|", "The Pres{Tab}'s", "The President's|"),
        ("|", "We the peo{Tab} of", "We the people of|"),
        ("|", "We the peo{Tab} - ", "We the people - |"),
        ("|", "We the peo{Tab}\n", "We the people\n|"),
        ("|", "I don’{Tab}", "I don’t |"),
        ("I want to |", "{Alt+Numpad2}", "I want to get |"),
    ]:
        user.starts_with(start)
        user.types(keys)
        user.has(end)


def test_no_space_comes_after_an_opening_mark(user):
    user.open()
    for mark in ('("', "—", "$", "/"):
        user.starts_with(f"so {mark}|")
        word = user.offered()[0]
        user.types("{Alt+1}")
        user.has(f"so {mark}{word} |")


def test_undo_takes_back_one_pick_and_leaves_the_caret_where_it_was(user):
    for typed, picked, more in [("We the peo", "We the people ", "ples"), ("We the ", "We the people ", "x")]:
        user.open().starts_with("|")
        user.types(typed + "{Tab}")
        user.has(f"{picked}|")
        user.types("{Control+z}" + more)
        user.has(f"{typed}{more}|")


def test_undo_after_typing_is_as_in_a_plain_field(user):
    user.open(f'{AREA}<textarea id="plain"></textarea>').starts_with("|")
    for key in "We the pe":
        user.types(key)
        user.offered()
    user.types("{Control+z}")
    user.get("document.querySelector('#plain').focus()")
    user.types("We the pe{Control+z}")
    assert user.get("field.value") == user.get("document.querySelector('#plain').value") != "We the p"


@pytest.mark.parametrize(
    ("start", "keys", "end"),
    [
        ("|", "We the peo{Tab}of the Uni{Tab}", "We the people of the United |"),
        ("|\nnext", "We the peo{Tab}{Tab}{Tab}.\nWe", "We the people of the.\nWe|\nnext"),
        ("|", "We the peo{Tab}{Backspace}{Backspace}lan. We mu{Tab}", "We the plan. We must |"),
    ],
)
def test_late_picks_land_where_they_were_asked_for(user, stand_in, start, keys, end):
    user.open().starts_with(start)
    late = stand_in.hold("/v1/edits")
    user.types(keys)
    late.set()
    user.has(end)


def test_a_late_pick_takes_neither_the_focus_nor_the_caret(user, stand_in):
    user.open().starts_with("|")
    late = stand_in.hold("/v1/edits")
    user.types("We the peo{Tab}of it{ArrowLeft}")
    user.clicks("document.querySelector('#next')")
    late.set()
    user.sees("field.value", "We the people of it")
    assert user.get("document.activeElement.id") == "next"


@pytest.mark.parametrize("clicks", [1, 2])
def test_a_clicked_word_gets_its_corrections(user, clicks):
    user.open().starts_with("recieve a plan|")
    user.clicks("field", x=40, count=clicks)
    user.sees(f"{WORDS}[0]", "Receive")
    user.clicks("document.querySelector('.ngramdb-bar button')")
    user.has("Receive| a plan")


def test_the_caret_stays_in_view(user):
    user.open().starts_with("\n" * 5 + "x" * 30 + " the |" + "\n" * 9)
    user.types("Pre")
    user.sees(f"{WORDS}[0]", "President")
    user.get("void (field.scrollTop = 0)")
    user.types("{Tab}")
    user.sees("field.value.includes('President')", True)
    top, height = user.get("[field.scrollTop, field.clientHeight]")
    assert top + height >= 7 * height / 3 - 10 > top  # the seventh line of three on show


def test_each_kind_of_field_is_respected(user, stand_in):
    user.open("<textarea readonly></textarea>").starts_with("We the peo|")
    user.types("{Alt+1}")
    assert user.get(f"[field.value, {WORDS}]") == ["We the peo", []]
    for kind in ("email", "password"):
        user.open(f'<input type="{kind}">').get("field.focus()")
        user.types("secret{Tab}")
        assert user.get("[field.value, document.activeElement.id, errors]") == ["secret", "next", []]
    assert not [body for body in stand_in.bodies("/v1/edits") if body["text"].startswith("s")]

    user.open('<textarea maxlength="13"></textarea>').starts_with("We the peo|")
    assert user.offered() == ["people"]  # and not "peoples"
    user.types("{Alt+1}")
    user.has("We the people|")

    user.open('<p style="display: flex"><input style="flex: 1"></p><p style="display: flex"><input></p>')
    user.starts_with("We the peo|")
    user.offered()
    sizes = "[...document.querySelectorAll('p, input')].map((each) => each.offset{})"
    widths, heights = user.get(sizes.format("Width")), user.get(sizes.format("Height"))
    assert (len(set(heights)), widths[1]) == (1, widths[0])
    user.clicks("document.querySelector('.ngramdb-bar button')")
    user.has("We the people |")


@pytest.mark.parametrize(("fault", "said"), [(hang_up, "cannot be reached"), (bad_gateway, "status 502")])
def test_in_an_outage_the_words_go_into_the_text(user, stand_in, fault, said):
    user.open().starts_with("|")
    stand_in.on("/v1/", fault)
    user.types("we mu")
    user.sees(f"document.querySelector('.ngramdb-problem').textContent.includes('{said}')", True)
    user.types("{Tab}st go{Tab} on")
    user.has("we must go on|")


VOCABULARY = ["the", "people", "of", "our", "nation", "family", "receive", "a", "long-term", "don't"]
#: What can stand before a word, with what must then follow it.
ENCLOSURES = [("", "")] * 5 + [('"', '"'), ("(", ")"), ("“", "”"), ('("', '")'), ("[", "]"), ("'", "'")]
SEPARATORS = [" "] * 6 + [", ", "; ", "-", "—", "/", " - ", "'s ", ".\n", "\n", "\n\n", "! "]


@pytest.mark.parametrize(("seed", "after"), [(1, ""), (2, "\nthe end"), (3, ") the end")])
def test_random_sentences_come_out_as_meant(user, seed, after):
    """The typist takes the meant word whenever it is offered, and may leave the next space to the bar."""
    draw, meant, picks = random.Random(seed), "", 0
    user.open().starts_with(f"|{after}")
    separator, was_picked = "", False
    for _ in range(14):
        word = draw.choice(VOCABULARY)
        opening, closing = draw.choice(ENCLOSURES) if separator[-1:].isspace() else ("", "")
        skips_space = was_picked and separator == " " and opening != "'" and draw.random() < 0.7
        user.types(opening if skips_space else separator + opening)
        was_picked = False
        for at, key in enumerate(word):
            # Until a letter follows a hyphen, the bar offers whole compounds.
            if was_picked := (at or separator != "-") and word in user.offered():
                user.picks(word)
                picks += 1
                break
            user.types(key)
        user.types(closing)
        meant += separator + opening + word + closing
        separator, was_picked = draw.choice(SEPARATORS), was_picked and not closing
    user.types(".")
    user.has(f"{meant}.|{after}")
    assert picks >= 5
