"""The Report Structure Graph: an ordered tree for addressing and checking a report, never for generating one."""
