"""From word vectors to the roles of one predicate: conditioning, stacks, tags and decoders."""
