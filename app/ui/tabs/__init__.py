"""One module for each tab: what it shows, and the actions that its buttons name."""

from app.ui.page import Page
from app.ui.tabs.advanced import Advanced
from app.ui.tabs.collection import Collection
from app.ui.tabs.identify import Identify
from app.ui.tabs.report import Report
from app.ui.tabs.teach import Teach
from app.ui.tabs.verify import Verify

TABS: dict[str, type[Page]] = {
    page.__name__.lower(): page for page in (Identify, Verify, Teach, Collection, Report, Advanced)
}
