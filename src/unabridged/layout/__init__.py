"""Page layout: from words with places, to labelled regions in reading order, to blocks. It serves PDFs and OCR alike.

The input is a `geometry.TextLayer`, and `blocks.page_blocks` runs the steps. Each takes and returns plain values.

    1. margins        sets running headers, footers, page numbers and `line_numbers` apart
    2. tables         takes the tables out of the remaining lines
    3. reading_order  cuts the rest into columns, and orders them
    4. rows           joins the lines of a column that share a baseline
    5. footnotes      takes the notes from the foot of each column
    6. passages       groups rows into paragraphs, list items and code
    7. headings       finds the headings: `title_lines` judges a passage by its `emphasis` against the `body`,
                      `clauses` parts run-in titles from their text, and `levels` ranks them
    8. regions        gives each of these a label, a box and a place in the page's order, with the figures among them
    9. blocks         makes a block of each region

Before these, `figures` takes the labels of charts and drawings out of a PDF page's layers.

`context` runs steps 1 to 7, and knows what they need of other pages. `text`, `bidi` and
`markers` deal with the words themselves, and `from_ocr` makes a text layer of what OCR read.
"""
