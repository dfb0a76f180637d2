"""What came of running the tests among some files."""

from pydantic import BaseModel, computed_field


class FailedTest(BaseModel):
    test: str
    # The end of its traceback.
    message: str


class TestRun(BaseModel):
    __test__ = False

    ran: int = 0
    skipped: int = 0
    failures: list[FailedTest] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return self.ran > self.skipped and not self.failures
