import pyparsing as pp

placeholders = pp.Suppress("(") + pp.delimited_list("?") + pp.Suppress(")")
statement = pp.CaselessKeyword("VALUES").suppress() + placeholders

out = statement.parse_string("values (?, ?, ?)", parse_all=True).as_list()
assert out == ["?", "?", "?"], out
