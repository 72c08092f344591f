"""The programs whose embedded objects hold no text, by the start of their id or of their name."""

PICTURE_PROGRAMS = (
    "Paint.Picture",
    "PBrush",
    "MSPhotoEd",
    "MS_ClipArt_Gallery",
    "Microsoft Clip Gallery",
    "Microsoft ClipArt Gallery",
    "Photoshop.Image",
    "StaticMetafile",
    "StaticDib",
    "Photo Editor Photo",
    "Bitmap Image",
)
#: The stub in which think-cell keeps its settings. Its charts are ordinary shapes.
STUB_PROGRAMS = ("TCLayout.ActiveDocument",)


def holds_no_text(program: str) -> bool:
    return program.startswith(PICTURE_PROGRAMS + STUB_PROGRAMS)


def is_equation_editor(program: str) -> bool:
    """Whether a program id is Equation Editor's ("Equation.3") or MathType's ("Equation.DSMT4")."""
    return program.partition(".")[0] == "Equation"
