"""Form controls (13), which are declared apart from the shapes that place them."""

from collections.abc import Mapping

from unabridged.parsers.odf import DRAW, FORM, OFFICE, XML_ID, integer
from unabridged.parsers.xml import Element, local_name

SWITCHES = (FORM + "checkbox", FORM + "radio")
_TICKED = ("checked", "true")


def form_controls(root: Element) -> dict[str, Element]:
    found = (control for forms in root.iter(OFFICE + "forms") for control in forms.iter(FORM + "*"))
    return {id: control for control in found if (id := control.get(FORM + "id") or control.get(XML_ID))}


def state_of(switch: Element) -> int:
    """The state of a check box or option button: 0 for off, 1 for on and 2 for mixed."""
    state = switch.get(FORM + "current-state") or switch.get(FORM + "current-selected")
    return 2 if state == "unknown" else int(state in _TICKED)


def control_text(controls: Mapping[str, Element], shape: Element) -> tuple[str, str]:
    """The sign of a check box or option button, and the control's label and value."""
    control = controls.get(shape.get(DRAW + "control", ""))
    if control is None or control.tag == FORM + "password":
        return "", ""
    label, sign = control.get(FORM + "label", ""), ""
    if control.tag in SWITCHES:
        sign = "☐☒▣"[state_of(control)] + " " * bool(label)
    chosen = [o.get(FORM + "label", "") for o in control if o.get(FORM + "current-selected") == "true"]
    return sign, " ".join(filter(None, [label, control.get(FORM + "current-value"), ", ".join(chosen)]))


def field_text(mark: Element) -> str:
    """What a check box or drop-down shows that LibreOffice took over from Word."""
    type = next((value for key, value in mark.items() if key.endswith("}type")), "")
    settings = [
        {key.rpartition("}")[2]: value for key, value in setting.items()}
        for setting in mark
        if local_name(setting) == "param"
    ]
    values = {setting.get("name"): setting.get("value") for setting in settings}
    if type.endswith("FORMCHECKBOX"):
        return "☒" if values.get("Checkbox_Checked") in _TICKED else "☐"
    entries = [setting.get("value", "") for setting in settings if setting.get("name") == "Dropdown_ListEntry"]
    return "".join(entries[integer(values.get("Dropdown_Selected"), 0) :][:1])
