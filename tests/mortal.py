"""A fit that is cut short, for the tests of resuming."""

from synthboard.execution.long_fits import CellFits, WatchedFit


class Killed(BaseException):
    pass


class Mortal(WatchedFit):
    """Saves a checkpoint and dies after so many epochs."""

    def __init__(self, folder, lives):
        super().__init__(folder, CellFits(lambda progress: None))
        self.lives, self.shares = lives, []

    def progress(self, done, total, save=None):
        self.shares.append(done / total)
        self.lives -= save is not None
        if not self.lives:
            self._save(save)
            raise Killed
