"""Compare what `--numbers shown` gives for formats that people use with what LibreOffice displays.

Usage: python benchmarks/number_formats.py

It writes a workbook with each format over each value, and has LibreOffice (`soffice`) save its display as text, and
the workbook as xls and ods. Spaces that only align are left out of the comparison, and dates are not compared, since
ours are ISO 8601. Exits 1 on any difference that is not one of those named in `departure`.
"""

import argparse
import csv
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import xlsxwriter

import unabridged
from unabridged.model import Grid, Mark

VALUES = [0, 1, -1, 0.004, -0.256, 0.5, 7.25, 42, -500, 999.995, 1234.5, -98765.432, 4210337, 2125550143, "text"]
#: Two or more spaces part the formats of a line.
FORMATS = r"""
0  0.0  0.00  0.000  0.0000  0.000000  #  #.#  #.##  0.#  0.##  0.0#  #.00  .00  00  000  0000  00000  000000  00.00
#,##0  #,##0.0  #,##0.00  #,##0.000  #,###  #,###.##  #,###.00  ###,###,##0  0,000  #,##0.####  ???0  ?.??  0.0??
0%  0.0%  0.00%  0.000%  #%  #,##0%  #,##0.0%  0 %  0.0\ %  0"%"  0.0\%  %0  0.0%;(0.0%)  0.0%_);\(0.0%\)
+0%;-0%;0%  +0.0%;-0.0%;"-"  0%;[Red]-0%  0.0" pp"  0" bps"  0.0"‰"  0.0%" p.a."  0.0x  0.00"x"  0.0\x_);\(0.0\x\)
$0  $0.00  $#,##0  $#,##0.00  "$"#,##0.00  \$#,##0  £#,##0.00  "£"#,##0  €#,##0.00  ¥#,##0  "₹"#,##0.00  "R$"\ #,##0.00
#,##0.00\ "€"  #,##0\ "zł"  #,##0.00\ "kr"  "CHF"\ #,##0.00  #,##0.00" USD"  "Rp"#,##0  #,##0"円"  #,##0"원"  #,##0"р."
[$$-409]#,##0.00  [$£-809]#,##0.00  [$€-2]\ #,##0.00  #,##0.00\ [$€-407]  #,##0.00\ [$€-40C]  [$¥-411]#,##0
[$CHF-807]\ #,##0.00  [$USD]\ #,##0.00  #,##0.00\ [$₽-419]  [$₩-412]#,##0  [$R-1C09]\ #,##0  [$-409]0.00
#,##0.00\ [$kr.-406]  [$S/-280A]\ #,##0.00  #,##0.00\ [$Kč-405]  [$€-x-euro2]\ #,##0.00  [$A$-C09]#,##0
#,##0_);(#,##0)  #,##0_);[Red](#,##0)  #,##0.00_);(#,##0.00)  #,##0.00_);[Red]\(#,##0.00\)  #,##0;-#,##0
$#,##0_);($#,##0)  $#,##0.00_);[Red]($#,##0.00)  "$"#,##0.00;\-"$"#,##0.00  #,##0;[Red]-#,##0  #,##0;[Red]#,##0
$#,##0.00;[Red]$#,##0.00  #,##0;(#,##0);"-"  #,##0;(#,##0);\–  #,##0.0;(#,##0.0);"n/a"  #,##0.00-;#,##0.00+
#,##0.00;#,##0.00-  #,##0.00" Dr";#,##0.00" Cr"  +#,##0;-#,##0;0  +0.00;\−0.00  -#,##0  (#,##0)  0;0  0;"▲"0
#,##0;"△ "#,##0  [Green]▲0.0%;[Red]▼0.0%  [Color10]"↑"0;[Color3]"↓"0;"→"0  [Blue]0.00  "+"0  ±0.0  "~"0  "<"0.00
_(* #,##0_);_(* \(#,##0\);_(* "-"_);_(@_)
_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_);_(@_)
_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"_);_(@_)
_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)
_-* #,##0_-;\-* #,##0_-;_-* "-"_-;_-@_-
_-"£"* #,##0.00_-;\-"£"* #,##0.00_-;_-"£"* "-"??_-;_-@_-
_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-;_-* "-"??\ "€"_-;_-@_-
_-* #,##0.00\ _€_-;\-* #,##0.00\ _€_-;_-* "-"??\ _€_-;_-@_-
_ "¥"* #,##0.00_ ;_ "¥"* \-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_
_-[$$-409]* #,##0.00_ ;_-[$$-409]* \-#,##0.00\ ;_-[$$-409]* "-"??_ ;_-@_-
_ "CHF"\ * #,##0.00_ ;_ "CHF"\ * \-#,##0.00_ ;_ "CHF"\ * "-"??_ ;_ @_-
#,##0,  #,##0,,  0.0,  0.0,,  0.00,,,  #,##0,"k"  #,##0,"K"  #,##0.0,,"M"  0.0,,\M  0.00,,,"B"  $#,##0,"k"  #,"k"
"$"0.0,,"m"  "$"0.0"m"  "£"0.0"bn"  #,##0," k€"  0.0,," M€"  0.0" Mio. €"  #,##0," TEUR"  #,##0,_);(#,##0,)
$#,##0.0,,_);($#,##0.0,,)  #,##0,"千円"  #,##0,,"百万円"  0\.0,"万"  0"."0000"万"  0\.00,,"亿"  #,##0.0,," MB"
[>=1000000]0.0,,"M";[>=1000]0.0,"K";0  [>999999]#,,"M";[>999]#,"K";General  [<1000]0;[<1000000]0.0,"k";0.0,,"m"
[>=1000]#,##0,"K";0  [>=1000000]$0.0,,"M";[<=-1000000]-$0.0,,"M";$#,##0  [<1]0.00;0  [<1]0%;0.0  [<0]"neg";0
[=1]0" item";0" items"  [=0]"-";#,##0  [=1]"Yes";[=0]"No";General  [Red][<=100]0;[Blue][>100]0  [>100]"high";0.0
[>=10000000]##\,##\,##\,##0;[>=100000]##\,##\,##0;##,##0  [<0.01]"<0.01";0.00  [>0]0.0;[<0](0.0);"nil"  [=0]"";0.0
[<=9999999]###-####;(###) ###-####  (000) 000-0000  000-000-0000  000-00-0000  00000-0000  00-0000000  000\ 000\ 000
0#" "##" "##" "##" "##  000\.000\.000\-00  00\.000\.000\/0000\-00  "INV-"00000  "No. "0  \#0  0000\-0000  00\:00
"+1 "000\ 000\ 0000  [<=99999]00000;00000\-0000  \(##\)\ ####\-####  #\ ###\ ##0  #\ ##0.00  "A"000"-"00  0"."
0" kg"  0.0" km"  0.00" m²"  0.0"°C"  0°  #,##0" units"  0" days"  0.0" h"  0\ "kWh"  #,##0" sq ft"  0.000" g/cm³"
0.00\"  0"'"  $0.00"/hr"  "Q"0  "FY"00  "Year "0  0":1"  "1:"0  0"th"  0" of 10"  0.0"E"  0" m/s"  0!
0.00E+00  0.0E+00  0E+00  0.000E+00  0.00E-00  0.00E+0  ##0.0E+0  ##0.00E+00  0.00E+000  0.00E+00" Pa"  00.00E+00
# ?/?  # ??/??  # ???/???  ?/?  ??/??  # ?/2  # ?/4  # ?/8  # ??/16  # ?/10  # ??/100  0 ?/?  # ??/32\"  # ?/?" in"
General  General" kg"  "No. "General  General;-General;"-"  General;(General)  [Red]General  General%  \+General
@  "Mr. "@  @" (est.)"  0;-0;0;"<"@">"  0.00;@  ;;;  ;;  0;;  0;-0;;@  #,##0;-#,##0;  ;;;@  0;-0;0;  ;0  ""
"Yes";"Yes";"No"  "On";;"Off"  "✔";"✘";"–"  "TRUE";"TRUE";"FALSE"  0;0;0;"n/a"  "Profit "0;"Loss "0;"Even"
"""
CODES = [code for line in FORMATS.strip().splitlines() for code in re.split("  +", line)]
AS_TEXT = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true"


def departure(code: str, value: float | str, ours: str, theirs: str) -> str | None:
    """Why we differ on purpose."""
    if "Red]" in code and ours == "-" + theirs:
        return "a minus stands for the red that alone shows the sign"
    if re.match(r"\[[<>=]", code) and ours == "-" + theirs:
        return "LibreOffice drops the minus in the section that follows the conditions"
    if re.search(r"/\d", code) and value == 7.25:
        return "LibreOffice rounds half of a fixed denominator's step down"
    if code.startswith('"TRUE"') and theirs[-1:].isdigit():
        return "LibreOffice takes the code in an xls for a Boolean's, and shows the number"
    return None


def write(path: Path) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, len(VALUES), 40)
        for row, code in enumerate(CODES):
            sheet.write_row(row, 0, VALUES, book.add_format({"num_format": code}))


def convert(path: Path, kind: str) -> Path:
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", path.parent / "out", path]
    subprocess.run(command, check=True, capture_output=True)
    return path.parent / "out" / f"{path.stem}.{kind.partition(':')[0]}"


def visible(path: Path) -> dict[tuple[int, int], str]:
    found = {}
    for part in unabridged.extract(path, numbers="shown").parts:
        for grid in (block for block in part.blocks() if isinstance(block, Grid)):
            for cell in grid.cells():
                hidden = [span.start for span in grid.spans.get(cell[:2], ()) if span.mark is Mark.HIDDEN]
                found[cell[:2]] = cell.shown[: min(hidden, default=None)]
    return found


def compare(path: Path, display: list[list[str]]) -> Counter:
    found, counts = visible(path), Counter()
    for row, (code, texts) in enumerate(zip(CODES, display, strict=True), 1):
        for column, (value, text) in enumerate(zip(VALUES, texts, strict=True), 1):
            ours, theirs = ("".join(one.split()) for one in (found.get((row, column), ""), text))
            verdict = "the same" if ours == theirs else departure(code, value, ours, theirs) or "different"
            counts[verdict] += 1
            if verdict == "different":
                print(f"{path.suffix} {code}  {value}: ours {ours!r}, LibreOffice's {theirs!r}")
    return counts


def main() -> int:
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    print(f"{len(CODES)} formats, {len(VALUES)} values")
    differences = 0
    with tempfile.TemporaryDirectory() as folder:
        write(source := Path(folder, "formats.xlsx"))
        for path in (source, convert(source, "xls"), convert(source, "ods")):
            display = list(csv.reader(convert(path, AS_TEXT).read_text(encoding="utf-8").splitlines()))
            counts = compare(path, display)
            print(path.suffix, "; ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common()))
            differences += counts["different"]
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
