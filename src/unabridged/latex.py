"""The LaTeX names of characters, and the pieces of LaTeX that every format of equations needs."""

import re
import unicodedata
from collections.abc import Iterable


def _commands(entries: str) -> dict[str, str]:
    """A table of commands by character, from entries that are a character followed by its command's name."""
    return {entry[0]: "\\" + entry[1:] for entry in entries.split()}


SYMBOLS = _commands(
    """
    αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu µmu νnu ξxi
    πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega
    ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega
    ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∙cdot ∘circ •bullet ⋆star ⊕oplus ⊖ominus ⊗otimes ⊙odot ∖setminus †dagger
    ∩cap ∪cup ∧wedge ∨vee ¬neg ∀forall ∃exists ∄nexists ∅emptyset ∴therefore ∵because ⊢vdash ⊨models ⊤top
    ≤leq ≥geq ⩽leqslant ⩾geqslant ≠neq ≈approx ≡equiv ≅cong ≃simeq ∼sim ∝propto ≪ll ≫gg ≺prec ≻succ ≐doteq
    ≜triangleq ⊥perp ∥parallel ∣mid ∤nmid ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq
    →rightarrow ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto ↑uparrow ↓downarrow
    ⟶longrightarrow ⟵longleftarrow ⟹Longrightarrow ⟸Longleftarrow ⟺Longleftrightarrow ⇌rightleftharpoons
    ∞infty ∂partial ∇nabla ℏhbar ℓell ℘wp ℵaleph ∠angle △triangle √surd …ldots ⋯cdots ⋮vdots ⋱ddots
    ∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ∯oiint ∰oiiint ⋀bigwedge ⋁bigvee ⋂bigcap ⋃bigcup
    ⨀bigodot ⨁bigoplus ⨂bigotimes ⨄biguplus ⨆bigsqcup
    ⟨langle ⟩rangle \u2329langle \u232arangle \u3008langle \u3009rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖Vert
    ⟷longleftrightarrow ⟼longmapsto ↪hookrightarrow ↩hookleftarrow ↠twoheadrightarrow ⇝rightsquigarrow ↗nearrow
    ↘searrow ↖nwarrow ↙swarrow ↕updownarrow ⇑Uparrow ⇓Downarrow ⇕Updownarrow ⇀rightharpoonup ⇁rightharpoondown
    ↼leftharpoonup ↽leftharpoondown ↾upharpoonright ⇄rightleftarrows ⇆leftrightarrows ⇉rightrightarrows ↛nrightarrow
    ⇏nRightarrow ⊘oslash ⊎uplus ⊔sqcup ⊓sqcap ⋄diamond ≀wr ⨿amalg ⋉ltimes ⋊rtimes ⋈bowtie ⊞boxplus ⊠boxtimes ‡ddagger
    ⊺intercal ◁triangleleft ▷triangleright ▽bigtriangledown ◯bigcirc ⪯preceq ⪰succeq ≼preccurlyeq ≽succcurlyeq ≍asymp
    ≲lesssim ≳gtrsim ≦leqq ≧geqq ≰nleq ≱ngeq ≁nsim ≇ncong ⊊subsetneq ⊋supsetneq ⊈nsubseteq ⊉nsupseteq ⊑sqsubseteq
    ⊒sqsupseteq ⊏sqsubset ⊐sqsupset ⊴trianglelefteq ⊵trianglerighteq ⊣dashv ⊩Vdash ⊬nvdash ⊭nvDash ⋔pitchfork ⊸multimap
    ⌣smile ⌢frown ℜRe ℑIm ℶbeth ℧mho ıimath ȷjmath ϰvarkappa ∁complement ∡measuredangle □square ■blacksquare ♭flat
    ♮natural ♯sharp ♣clubsuit ♢diamondsuit ♡heartsuit ♠spadesuit ✓checkmark
    {{ }} ## $$ %% && __ \\backslash ~sim
    """
) | {
    "^": r"\hat{}",
    "−": "-",
    "∗": "*",
    "′": "'",
    "≔": ":=",
    "″": "''",
    "‴": "'''",
    "°": r"{}^{\circ}",
    "ⅆ": "d",
    "ⅅ": "D",
    "ⅇ": "e",
    "ⅈ": "i",
    "ⅉ": "j",
    "ℎ": "h",
    "\xa0": "~",
    "\u2003": r"\quad",
    "\u2009": r"\,",
    **dict.fromkeys("\u200b\u2061\u2062\u2063\u2064", ""),  # invisible operators
}

#: The same for text that is set as words.
TEXT_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "{}#$%&_"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)

ACCENTS = _commands(
    """
    \u0300grave \u0301acute \u0302hat \u0303tilde \u0304bar \u0305bar \u0306breve \u0307dot \u0308ddot \u030amathring
    \u030ccheck \u0332underline \u20d6overleftarrow \u20d7vec \u20e1overleftrightarrow \u20dbdddot \u20dcddddot
    ^hat ˆhat ~tilde ˜tilde ¯bar ‾bar ˙dot ¨ddot →vec ←overleftarrow ˘breve ˇcheck ˚mathring `grave ´acute
    """
)

#: What LaTeX can stretch with \left and \right.
FENCES = frozenset("()[]{}|/\\⟨⟩\u2329\u232a\u3008\u3009⌊⌋⌈⌉‖↑↓")

FUNCTIONS = frozenset(
    """
    arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log max min
    Pr sec sin sinh sup tan tanh
    """.split()  # noqa: SIM905
)

#: By `m:scr`, whose values are also words in the names of Unicode's mathematical letters.
ALPHABETS = {
    "double-struck": r"\mathbb",
    "fraktur": r"\mathfrak",
    "script": r"\mathcal",
    "sans-serif": r"\mathsf",
    "monospace": r"\mathtt",
}


WEIGHTS = {"b": r"\mathbf", "bi": r"\boldsymbol"}
_LETTERLIKE = frozenset("ℂℍℕℙℚℝℤℬℰℱℋℐℒℳℛℯℊℴℭℌℑℜℨ")
_COMMAND_AT_END = re.compile(r"\\[A-Za-z]+\Z")
ATOM = re.compile(r"[^\\]|\d+|\\[A-Za-z]+|\\(?:math[a-z]+|operatorname)\{\w+\}")
_LONGEST_COMMAND = 24
# Stands for an alignment point until it is known whether an equation array holds it. XML can't hold this character.
ALIGN = "\0"


def joined(pieces: Iterable[str]) -> str:
    """Concatenates pieces of LaTeX, with a space wherever a letter would run into the command before it."""
    out: list[str] = []
    for piece in filter(None, pieces):
        if out and piece[0].isalpha() and _COMMAND_AT_END.search(out[-1][-_LONGEST_COMMAND:]):
            out.append(" ")
        out.append(piece)
    return "".join(out)


def plain_letter(character: str, alphabet: str) -> tuple[str, str]:
    """The alphabet's command and the ordinary letter. PowerPoint stores x as U+1D465, and ℝ is R in an alphabet."""
    if not ("\U0001d400" <= character <= "\U0001d7ff" or character in _LETTERLIKE):
        return alphabet if character.isalnum() or character in " ." else "", character
    name = unicodedata.name(character, "").lower().replace("black-letter", "fraktur")
    weight = "bi" if "bold italic" in name else "b" if "bold" in name else ""
    command = next((command for word, command in ALPHABETS.items() if word in name), WEIGHTS.get(weight, ""))
    # One step of decomposition: NFKC would go on, and turn ϕ into φ.
    code = unicodedata.decomposition(character).rpartition(" ")[2]
    return command, chr(int(code, 16)) if code else character


def in_alphabet(command: str, text: str) -> str:
    latex = joined(ALIGN if character == "&" else SYMBOLS.get(character, character) for character in text)
    # LaTeX ignores a space in mathematics, which would run words together.
    if " " in text and "\\" not in latex:
        latex = re.sub(r"(?<=\w\w) +(?=\w)|(?<=\w) +(?=\w\w)", r"\\ ", latex)
    return f"{command}{{{latex}}}" if command and text.strip(" .") else latex


def symbol(text: str) -> str:
    return joined(SYMBOLS.get(character, character) for character in text)


def scripts(below: str, above: str) -> str:
    return (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")


def grouped(base: str) -> str:
    return base if ATOM.fullmatch(base) else f"{{{base}}}"


def optional(argument: str) -> str:
    """A command's optional argument; nothing for an empty one."""
    return f"[{{{argument}}}]" if "]" in argument else f"[{argument}]" if argument else ""


def root(base: str, degree: str) -> str:
    return rf"\sqrt{optional(degree)}{{{base}}}"


def slashed(top: str, bottom: str) -> str:
    """A fraction on one line."""
    return "/".join(side if ATOM.fullmatch(side) else f"({side})" for side in (top, bottom))


def environment(name: str, rows: Iterable[str]) -> str:
    # A bracket at the start of a row would be taken for an optional argument.
    body = r" \\ ".join("{}" + row if row.startswith("[") else row for row in rows)
    return rf"\begin{{{name}}} {body} \end{{{name}}}"
