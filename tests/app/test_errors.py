from app import errors


def test_an_unexpected_error_is_logged_with_its_trace_and_shown_without(tmp_path):
    errors.log_to(tmp_path / "unic.log")
    try:
        {}["secret"]
    except KeyError as error:
        shown = errors.explain(error)
    assert "unic.log" in shown and "secret" not in shown
    assert "Traceback" in (tmp_path / "unic.log").read_text()
