"""Answering among the cultivars that a trial's list and the traits that were seen leave."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from app.records.catalogue import Catalogue
from app.records.serving import Model
from unic.accessions import Traits
from unic.answers import Answer
from unic.progress import Progress
from unic.task import Photo


@dataclass(frozen=True)
class Narrowing:
    model: Model
    catalogue: Catalogue
    listed: Collection[str]  # The trial's list, if there is one.
    seen: Traits
    fitting: Collection[str]  # Those of the list, or of all, that nothing seen rules out.

    @classmethod
    def of(cls, model: Model, listed: Collection[str], where: Mapping[str, str]) -> "Narrowing":
        with model.home.db.read() as session:
            catalogue = Catalogue.of(session, model.version.collection_id)
        seen = catalogue.settled(where)
        fitting = catalogue.narrowed(listed or model.ids, seen) if seen else listed
        return cls(model, catalogue, listed, seen, fitting)

    def answers(self, photos: Sequence[Photo], progress: Progress) -> tuple[list[Answer], Answer]:
        """Each photo's, and the one that they give together."""
        from unic.scoring.photo_answers import answers

        among = self.fitting or self.listed
        each, together = answers(self.model.learner, photos, among, progress)
        return list(map(self._with_records, each)), self._with_records(together)

    def _with_records(self, answer: Answer) -> Answer:
        from unic.scoring.evidence.naming import OUTSIDE

        answer = replace(answer, leaves=list(map(self._with_records, answer.leaves)))
        names_one = answer.verdict in ("identified", "uncertain") and not answer.problems
        if self.seen and not self.fitting and names_one and not answer.outside:
            best = answer.candidates[0]  # Every candidate is ruled out, and so is this.
            answer = replace(answer, verdict="uncertain", outside=best, shortlist=[best.cultivar])
            answer = replace(answer, coverage=None, more_leaves=0)
        if answer.outside:
            name = answer.outside.cultivar
            if self.listed and name not in self.listed:
                return answer
            notes = [note for note in answer.notes if note != OUTSIDE]
            ruled_out = self.catalogue.contradiction(name, self.seen)
            return replace(answer, ruled_out=ruled_out, notes=notes)
        if answer.verdict == "uncertain" and not answer.problems and len(answer.shortlist) > 1:
            apart = self.catalogue.apart(answer.shortlist, besides=self.seen)
            return replace(answer, apart=apart)
        return answer
