from tests.sandbox.exhibition import hold_exhibition


def test_every_bot_of_the_gallery_meets_its_fate(desk):
    hold_exhibition(desk)
