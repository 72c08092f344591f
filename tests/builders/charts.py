"""A Word file with one bar chart, which refers to a sheet named Data."""

from builders.docx import docx, drawing, p, root, run_of


def _reference(tag, cells, values):
    kind = "str" if isinstance(values[0], str) else "num"
    points = "".join(f'<c:pt idx="{at}"><c:v>{value}</c:v></c:pt>' for at, value in enumerate(values))
    cache = f'<c:{kind}Cache><c:ptCount val="{len(values)}"/>{points}</c:{kind}Cache>'
    return f"<c:{tag}><c:{kind}Ref><c:f>Data!{cells}</c:f>{cache}</c:{kind}Ref></c:{tag}>"


def chart_report(categories, **series):
    last = len(categories) + 1
    plotted = "".join(
        f"<c:ser>{_reference('tx', f'${column}$1', [name])}{_reference('cat', f'$A$2:$A${last}', categories)}"
        f"{_reference('val', f'${column}$2:${column}${last}', values)}</c:ser>"
        for column, (name, values) in zip("BCDE", series.items(), strict=False)
    )
    chart = root("c:chartSpace", f"<c:chart><c:plotArea><c:barChart>{plotted}</c:barChart></c:plotArea></c:chart>")
    body = p(run_of(drawing('<c:chart r:id="c"/>')))
    return docx(body, files={"word/charts/chart1.xml": chart}, links={"c": ("chart", "charts/chart1.xml")})
