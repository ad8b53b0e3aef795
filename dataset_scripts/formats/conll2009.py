"""CoNLL-2009. The lemmas and POS tags that are read are the predicted ones, which systems may use."""

from .blocks import Row
from .dependency import FLAGS, DependencyFormat, is_head


class Conll2009(DependencyFormat):
    name = "conll2009"
    column_names = (
        *("id", "word", "gold lemma", "lemma", "gold pos", "pos", "features", "predicted features"),
        *("head", "predicted head", "relation", "predicted relation", "predicate flag", "roleset"),
    )
    least_width = 12

    def fits(self, row: Row) -> bool:
        if len(row) < self.least_width or not row[0].isdecimal() or row[6].isdecimal():
            return False
        if not (is_head(row[8]) and is_head(row[9])):
            return False
        return row[12] in FLAGS if len(row) > self.least_width else row[8].isdecimal() or row[9].isdecimal()
