from lark import Lark, Transformer

parser = Lark(
    r"""
    start: item+ _NEWLINE?
    item: WORD
    WORD: /[a-z]+/
    _NEWLINE: "\n"
    %ignore /\s+/
    """
)


class Basket(Transformer):
    def item(self, children):
        return str(children[0])

    def start(self, items):
        return items


items = Basket().transform(parser.parse("tea milk\n"))
items.sort()
assert items == ["milk", "tea"], items
