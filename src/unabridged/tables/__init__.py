"""Tables in any format: what their cells say, and the table that a person sees in one as it is stored."""
