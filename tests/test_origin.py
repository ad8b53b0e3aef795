from modeling_pnma.records import Origin, Sentence


def test_own_columns_come_first_and_none_is_lost_to_a_clash():
    own = {"id": "007", "source": "radio", "score": 3, "input_score": 4}
    assert list(Origin("a.csv", 9, "csv", own, record=7).columns({"score"}).items()) == [
        ("id", "007"),
        ("input_source", "radio"),
        ("input_input_score", 3),
        ("input_score", 4),
        ("source", "a.csv"),
        ("record", 7),
    ]


def test_a_converted_file_keeps_the_source_that_it_names():
    assert Origin("b.jsonl", 1, "jsonl", {"source": "a.csv", "record": 7}).columns() == {"source": "a.csv", "record": 7}


def test_a_notice_survives_a_round_trip_but_not_an_annotation():
    sentence = Sentence(["Sehr", "gut"], coverage="none", notice="why")
    assert Sentence.from_dict(sentence.to_dict()) == sentence and sentence.with_frames([], "spans").notice is None
