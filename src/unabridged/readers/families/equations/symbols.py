"""The LaTeX names of the characters that equations use. A character with no entry stands as it is."""


def _commands(entries: str) -> dict[str, str]:
    """Each entry is a character followed by its command's name."""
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
    {{ }} ## $$ %% && __ \\backslash ~sim
    """
) | {
    "^": r"\hat{}",
    "−": "-",
    "∗": "*",
    "′": "'",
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
    ^hat ˆhat ~tilde ˜tilde ¯bar ‾bar ˙dot ¨ddot →vec ←overleftarrow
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
