import pytest

from afrda_training.report import handover


@pytest.fixture
def unexported(monkeypatch):
    """Exporting takes most of a toy run's time, and other tests cover it."""
    monkeypatch.setattr(handover, "export_run", lambda *_: None)
