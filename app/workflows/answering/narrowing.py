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
    candidates: Collection[str]  # With none, all are.

    @classmethod
    def of(cls, model: Model, listed: Collection[str], where: Mapping[str, str]) -> "Narrowing":
        with model.home.db.read() as session:
            catalogue = Catalogue.of(session, model.version.collection_id)
        seen = catalogue.settled(where)
        candidates = catalogue.narrowed(listed or model.ids, seen) if seen else listed
        return cls(model, catalogue, listed, seen, candidates)

    def answers(self, photos: Sequence[Photo], progress: Progress) -> tuple[list[Answer], Answer]:
        """Each photo's, and the one that they give together."""
        from unic.scoring.photo_answers import answers

        each, together = answers(self.model.learner, photos, self.candidates, progress)
        return list(map(self._with_records, each)), self._with_records(together)

    def _with_records(self, answer: Answer) -> Answer:
        from unic.scoring.evidence.naming import OUTSIDE

        answer = replace(answer, leaves=list(map(self._with_records, answer.leaves)))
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
