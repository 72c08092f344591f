"""Finds the charts and drawings on a page, with their labels and captions. All is in points on the page as it is shown.

    shapes    what a page draws, the shapes that lie together, and the bars among them
    labels    a page's text in short pieces, each of which is running text, a caption, or free to be a label
    search    decides which shapes are one of the page's `drawings`, and gives it the labels around it
    tables    finds the real tables among those labels, which the search then keeps away from
    captions  gives each caption its figure, and so joins panels
    values    pairs the values that a chart prints with their names: of `bars`, of points, and of the slices of `pies`
    blocks    makes blocks of a figure's labels

A drawing's labels are taken out of the text layers before the rest of the layout sees them.
"""
