"""The jobs that both studies share: decoding, tracking, alignment and noises."""

from typing import Any, NamedTuple

from avf.config import Noise
from avf.planning.clips import Clip
from avf.planning.corpus import Corpus, by_speaker, hours
from avf.planning.jobs import Job, Plan, Source


class Condition(NamedTuple):
    name: str
    snr: float | None
    noise: Job | None

    @property
    def slot(self) -> dict[str, Any]:
        return {"noise": self.name, "snr": "inf" if self.snr is None else self.snr}

    @property
    def mixing(self) -> dict[str, Any]:
        return {"noise": self.noise, "snr": self.snr}


CLEAN = Condition("clean", None, None)


class Media:
    """`jobs` has each speaker's `sound`, `track` and `align` job, as far as they are needed."""

    def __init__(self, plan: Plan, corpus: Corpus) -> None:
        self._plan, self._corpus, self._config = plan, corpus, corpus.file.config
        self.face_model: Job | Source | None = None
        # All readable clips, so that a change of vocabulary or labels decodes nothing again.
        readable = by_speaker(corpus.readable)
        self.jobs = {
            speaker: self._speaker_jobs(speaker, readable[speaker], used)
            for speaker, used in by_speaker(corpus.clips).items()
        }
        study = corpus.study
        grid = [self.condition(noise, snr) for noise in study.noises for snr in study.snrs[::-1]]
        tested_in_noise = set(corpus.methods) - set(corpus.clean_only)
        self.conditions = [CLEAN, *grid] if tested_in_noise else [CLEAN]

    def conditions_of(self, method: str) -> list[Condition]:
        return [CLEAN] if method in self._corpus.clean_only else self.conditions

    def of(self, step: str) -> dict[str, Job]:
        return {speaker: own[step] for speaker, own in self.jobs.items() if step in own}

    def condition(self, noise: Noise, snr: float) -> Condition:
        file = self._corpus.facts.source(noise.file) if noise.file else None
        job = self._plan.add(
            "noise", {"noise": noise.name}, name=noise.name, file=file, seed=self._config.seed
        )
        return Condition(noise.name, float(snr), job)

    def _detector(self) -> Job | Source:
        path = self._config.face_model
        self.face_model = (
            self._corpus.facts.source(path)
            if path
            else self._plan.add("face_model", {}, 0, ".onnx")
        )
        return self.face_model

    def _speaker_jobs(self, speaker: str, clips: list[Clip], used: list[Clip]) -> dict[str, Job]:
        plan, corpus, slot, jobs = self._plan, self._corpus, {"speaker": speaker}, {}
        transcripts = {clip.row.id: clip.transcript for clip in used if clip.transcript}
        # The sound says where a one-word clip's word is, whichever methods are in the grid.
        trims = any(clip.sound and not clip.texts for clip in used)
        if "audio" in corpus.needs or transcripts or trims:
            heard = [clip.for_sound() for clip in clips if clip.sound]
            jobs["sound"] = plan.add("sound", slot, hours(clips), clips=heard)
        if "video" in corpus.needs:
            seen, framing = [clip.for_track() for clip in clips if clip.video], corpus.study.framing
            detects = framing == "face" and not all(clip["landmarks"] for clip in seen)
            model = self._detector() if detects else None
            jobs["track"] = plan.add(
                "track", slot, hours(clips), clips=seen, framing=framing, face_model=model
            )
        if transcripts:
            words = sorted({word for transcript in transcripts.values() for word in transcript})
            folder = self._config.aligner.model
            jobs["align"] = plan.add(
                "align",
                slot,
                hours(used),
                sound=jobs["sound"],
                transcripts=transcripts,
                lexicon={word: corpus.lexicon[word] for word in words},
                model=corpus.facts.source(folder) if folder else None,
                verify=self._config.aligner.verify,
            )
        return jobs
