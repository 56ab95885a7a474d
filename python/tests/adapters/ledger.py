"""A tool for the adapters' tests, and a note of what really ran."""

import pytest

ran = []


def refund(amount: int) -> str:
    """Refunds."""
    ran.append(amount)
    return "Sent."


@pytest.fixture
def empty_ledger():
    ran.clear()
