"""Rules that carry lessons over: what they can say, and how they are induced from a lemma's taught frames."""
