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
        return (
            len(row) >= self.least_width
            and row[0].isdecimal()
            and not row[6].isdecimal()
            and is_head(row[8])
            and is_head(row[9])
            and (len(row) == self.least_width or row[12] in FLAGS)
        )
