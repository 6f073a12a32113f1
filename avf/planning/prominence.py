"""The prominence study's jobs. A pool is the speakers who share classifiers."""

from functools import cache
from typing import Any

from avf.config import Prominence
from avf.planning.corpus import Corpus, by_speaker, hours
from avf.planning.jobs import Job, Plan
from avf.planning.labels import least_utterances
from avf.planning.media import CLEAN, Condition, Media
from avf.prominence.methods import ACOUSTIC, FAMILIES, LEARNED, VISUAL, Method

Pool = tuple[str, ...]
NOISY = {*ACOUSTIC, "pitch", "balance"} - {"duration"}


class ProminenceJobs:
    def __init__(self, plan: Plan, corpus: Corpus, study: Prominence) -> None:
        self.plan, self.corpus, self.study, self.config = plan, corpus, study, corpus.file.config
        self.media, self.clips = Media(plan, corpus), by_speaker(corpus.clips)
        self.everyone = tuple(self.clips)
        self.pools = (
            [(name,) for name in self.clips] if study.split == "utterances" else [self.everyone]
        )
        self.families = FAMILIES | LEARNED | {name: {name: (name,)} for name in study.features}
        self.words = {
            speaker: plan.add(
                "prominence.words",
                {"speaker": speaker},
                hours(clips),
                speaker=speaker,
                clips=corpus.for_study(clips),
                media=self.media.jobs[speaker],
                least=least_utterances(study),
                band=study.band,
            )
            for speaker, clips in self.clips.items()
        }
        # Many jobs ask for the same input.
        for name in ("thousands", "acoustic", "visual", "own", "splits", "classified"):
            setattr(self, name, cache(getattr(self, name)))

    def thousands(self, pool: Pool) -> float:
        """Of words."""
        return sum(len(clip.texts) for speaker in pool for clip in self.clips[speaker]) / 1000

    def add(self, step: str, pool: Pool, slot: dict[str, Any], /, **arguments: Any) -> Job:
        slot = {"speaker": pool[0] if len(pool) == 1 else "all"} | slot
        words = [self.words[speaker] for speaker in pool]
        return self.plan.add(
            f"prominence.{step}", slot, self.thousands(pool), words=words, **arguments
        )

    def acoustic(self, speaker: str, condition: Condition, per_clip: bool) -> Job:
        return self.add(
            "acoustic",
            (speaker,),
            condition.slot,
            sound=self.media.jobs[speaker]["sound"],
            contour=self.study.audio_contour,
            per_clip=per_clip,
            **condition.mixing,
        )

    def visual(self, speaker: str) -> Job:
        track, study = self.media.jobs[speaker]["track"], self.study
        return self.add(
            "visual",
            (speaker,),
            {},
            track=track,
            dct_size=study.dct_size,
            contour=study.video_contour,
        )

    def own(self, pool: Pool, name: str) -> Job:
        rows = [clip.row for speaker in pool for clip in self.clips[speaker]]
        files = {row.id: self.corpus.facts.source(row.features[name]) for row in rows}
        settings = self.study.features[name].model_dump(exclude={"modality"})
        settings["contour"] = self.study.video_contour
        return self.add("own", pool, {"source": name}, name=name, files=files, **settings)

    def features(
        self, pool: Pool, cues: set[str], condition: Condition, per_clip: bool = False
    ) -> list[Job]:
        jobs = [self.acoustic(speaker, condition, per_clip) for speaker in pool if cues & NOISY]
        jobs += [self.visual(speaker) for speaker in pool if cues & set(VISUAL)]
        return jobs + [self.own(pool, name) for name in self.study.features if name in cues]

    def splits(self, pool: Pool) -> Job:
        study = self.study
        random = (
            {"repeats": study.repeats, "share": study.test_share}
            if study.split == "utterances"
            else None
        )
        return self.add(
            "splits",
            pool,
            {},
            folds=self.corpus.folds,
            random=random,
            inner_folds=study.inner_folds,
            published=self.config.protocol == "published",
            seed=self.config.seed,
        )

    def classified(self, pool: Pool, family: str, condition: Condition) -> Job:
        sets = self.families[family]
        cues = {cue for members in sets.values() for cue in members}
        search = {} if family in LEARNED else {"costs": self.study.c, "gammas": self.study.gamma}
        return self.add(
            "classify" if search else "learn",
            pool,
            (condition if cues & NOISY else CLEAN).slot | {"family": family},
            features=self.features(pool, cues, condition),
            splits=self.splits(pool),
            sets=sets,
            **search,
        )

    def posteriors(self, pool: Pool, method: Method, condition: Condition) -> list[Job]:
        families = [name for name, sets in self.families.items() if set(sets) & set(method.sets)]
        return [self.classified(pool, family, condition) for family in families]

    def pool_files(self) -> list[dict[str, Any]]:
        return [
            {"words": [self.words[s] for s in pool], "splits": self.splits(pool)}
            for pool in self.pools
        ]

    def millions_of_scores(self) -> float:
        repeats = (
            self.study.repeats * self.study.test_share if self.study.split == "utterances" else 1
        )
        return self.thousands(self.everyone) * repeats / 1000

    def fused(self, name: str, method: Method) -> Job:
        conditions = [
            [self.posteriors(pool, method, c) for pool in self.pools]
            for c in self.media.conditions_of(name)
        ]
        return self.plan.add(
            "prominence.fuse",
            {"method": name},
            self.millions_of_scores(),
            pools=self.pool_files(),
            conditions=conditions[:1] if conditions[0] == conditions[-1] else conditions,
            groups=[method.audio, method.video, method.joint],
            rule=method.rule,
            published=self.config.protocol == "published",
            seed=self.config.seed,
        )

    def cues(self) -> list[str]:
        needs = self.corpus.needs
        return [*ACOUSTIC * ("audio" in needs), *VISUAL * ("video" in needs)]

    def survey(self) -> Job:
        return self.plan.add(
            "prominence.census",
            {},
            words=self.words,
            faults=self.corpus.faults,
            rows=self.corpus.rows,
            band=self.study.band,
        )

    def tables(self) -> Job:
        corpus, table = self.corpus, self.study.method_table()
        return self.plan.add(
            "prominence.tables",
            {},
            self.millions_of_scores(),
            ".zip",
            pools=self.pool_files(),
            methods={name: self.fused(name, table[name]) for name in corpus.methods},
            features={cue: self.fused(cue, Method(cue, joint=(cue,))) for cue in self.cues()},
            conditions=[condition[:2] for condition in self.media.conditions],
            clean_only=corpus.clean_only,
            census=self.survey(),
            left_out=corpus.left_out,
            kappa=corpus.kappa,
            seed=self.config.seed,
        )

    def final_model(self) -> Job | None:
        study, cues = self.study, self.cues()
        if not (study.final_model and cues):
            return None
        return self.add(
            "export",
            self.everyone,
            {},
            features=self.features(self.everyone, set(cues), CLEAN, per_clip=True),
            cues={
                m: [c for (c,) in LEARNED[f"learned_{m}"].values()]
                for m in sorted(self.corpus.needs)
            },
            settings=study.model_dump(
                include={"framing", "dct_size", "audio_contour", "video_contour"}
            ),
            census=self.survey(),
            inner_folds=study.inner_folds,
            seed=self.config.seed,
        )
