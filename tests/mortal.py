"""A fit that is cut short, for the tests of resuming."""

from synthboard.execution.fit_monitor import CellFitState, StoredFitMonitor


class Killed(BaseException):
    pass


class Mortal(StoredFitMonitor):
    """Saves a checkpoint and dies after so many epochs."""

    def __init__(self, folder, lives):
        super().__init__(folder, CellFitState(lambda progress: None))
        self.lives, self.shares = lives, []

    def progress(self, done, total, save=None):
        self.shares.append(done / total)
        self.lives -= save is not None
        if not self.lives:
            self._save(save)
            raise Killed
