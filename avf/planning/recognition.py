"""The recognition study's jobs."""

from functools import cache
from typing import Any

from avf.config import Noise, Recognition
from avf.corpus.transcripts import phone_counts
from avf.planning.corpus import Corpus, by_speaker
from avf.planning.jobs import Job, Plan
from avf.planning.media import CLEAN, Condition, Media
from avf.recognition.methods import TUNING_SNRS, stream_table


def _token_hours(corpus: Corpus) -> float:
    seconds = 0.0
    for clip in corpus.clips:
        labels = corpus.labels[clip.row.id]
        share = sum(label is not None for label in labels) / len(labels)
        seconds += share * (clip.end - clip.start)
    return round(seconds / 3600, 3)


class RecognitionJobs:
    def __init__(self, plan: Plan, corpus: Corpus, study: Recognition) -> None:
        self.plan, self.corpus, self.study, self.config = plan, corpus, study, corpus.file.config
        self.media, self.size = Media(plan, corpus), _token_hours(corpus)
        self.streams, self.methods = stream_table(study.features), study.method_table()
        self.topology = {
            "phones": phone_counts(corpus.vocabulary, study.lexicon),
            "per_phone": study.states_per_phone,
        }
        self.tokens = plan.add(
            "recognition.tokens",
            {},
            self.size,
            speakers={
                speaker: {"clips": corpus.for_study(clips), "media": self.media.jobs[speaker]}
                for speaker, clips in by_speaker(corpus.clips).items()
            },
            vocabulary=corpus.vocabulary,
            folds=corpus.folds,
            padding=study.padding,
            faults=corpus.faults,
            rows=corpus.rows,
            needs_sound="audio" in corpus.needs,
            band=study.band,
        )
        # Many jobs ask for the same input.
        for name in ("spectra", "components", "model"):
            setattr(self, name, cache(getattr(self, name)))

    def add(
        self, step: str, slot: dict[str, Any], suffix: str = ".npz", /, **arguments: Any
    ) -> Job:
        return self.plan.add(
            f"recognition.{step}", slot, self.size, suffix, tokens=self.tokens, **arguments
        )

    def survey(self) -> Job:
        return self.tokens

    def bank(self) -> Job:
        return self.add("mel_bank", {})

    def spectra(self, condition: Condition) -> Job:
        sounds = self.media.of("sound")
        return self.add(
            "spectra", condition.slot, sounds=sounds, bank=self.bank(), **condition.mixing
        )

    def components(self, source: str, fold: str) -> Job:
        slot, corpus = {"fold": fold, "source": source}, self.corpus
        if own := self.study.features.get(source):
            files = {c.row.id: corpus.facts.source(c.row.features[source]) for c in corpus.clips}
            return self.add(
                "components", slot, fold=fold, count=own.components, files=files, rate=own.rate
            )
        count, tracks = self.study.lip_components, self.media.of("track")
        return self.add("components", slot, fold=fold, count=count, files=tracks, rate=None)

    def sources(self, stream: str, fold: str, condition: Condition) -> dict[str, Job]:
        return {
            source: self.spectra(condition) if source == "audio" else self.components(source, fold)
            for source in self.streams[stream].sources
        }

    def cepstra(self, stream: str) -> int:
        return self.study.cepstra if "audio" in self.streams[stream].sources else 0

    def tuning(self, stream: str) -> dict[str, Any] | None:
        """For every stream that a decision fusion could use, so that adding one trains nothing."""
        if not any(stream in m.streams and len(m.streams) > 1 for m in self.methods.values()):
            return None
        snrs = TUNING_SNRS if self.cepstra(stream) else ()
        return {
            "noisy": [self.spectra(self.media.condition(Noise(name="white"), snr)) for snr in snrs],
            "inner_folds": self.study.inner_folds if self.config.protocol == "held_out" else None,
            "seed": self.config.seed,
        }

    def model(self, stream: str, fold: str, tau: int | None = None) -> Job:
        recipe, taus = self.streams[stream], self.study.tau
        if recipe.cca == "tau" and tau is None:
            models = [self.model(stream, fold, each) for each in taus]
            if len(taus) == 1:
                return models[0]
            published = self.config.protocol == "published"
            tested = [self.scores(stream, CLEAN, each) for each in taus] if published else None
            return self.add(
                "choose_tau", {"fold": fold}, fold=fold, taus=taus, models=models, tested=tested
            )
        lags = recipe.lags(self.study.delay if tau is None else tau)
        return self.add(
            "train",
            {"fold": fold, "stream": stream},
            fold=fold,
            sources=self.sources(stream, fold, CLEAN),
            cepstra=self.cepstra(stream),
            recipe={
                "lags": lags,
                "cca": bool(recipe.cca),
                "mllt": recipe.mllt,
                "mixtures": self.study.mixtures,
            },
            topology=self.topology,
            tuning=self.tuning(stream),
        )

    def robust(self, fold: str | None) -> Job:
        hears = "audio" in self.corpus.needs
        return self.add(
            "train_robust",
            {"fold": fold or "none"},
            fold=fold,
            spectra=self.spectra(CLEAN) if hears else None,
            bank=self.bank() if hears else None,
            tracks=self.media.of("track"),
            topology=self.topology,
            inner_folds=self.study.inner_folds,
            seed=self.config.seed,
        )

    def scores(self, stream: str, condition: Condition, tau: int | None = None) -> Job:
        folds = self.corpus.folds
        if stream == "robust":
            spectra = self.spectra(condition) if "audio" in self.corpus.needs else None
            models = {fold: self.robust(fold) for fold in folds}
            return self.add(
                "score_robust",
                (condition if spectra else CLEAN).slot,
                models=models,
                spectra=spectra,
            )
        condition = condition if self.cepstra(stream) else CLEAN
        inputs = {
            f: {"model": self.model(stream, f, tau), "sources": self.sources(stream, f, condition)}
            for f in folds
        }
        return self.add(
            "score", condition.slot | {"stream": stream}, folds=inputs, cepstra=self.cepstra(stream)
        )

    def fused(self, method: str) -> Job:
        streams, network = self.methods[method].streams, None
        if len(streams) > 1:
            network = {
                "models": {f: [self.model(s, f) for s in streams] for f in self.corpus.folds},
                "settings": {"units": self.study.hidden_units, "seed": self.config.seed},
            }
        scores = [
            [self.scores(s, condition) for condition in self.media.conditions_of(method)]
            for s in streams
        ]
        return self.add("fuse", {"method": method}, scores=scores, network=network)

    def tables(self) -> Job:
        methods, taus, sweep = self.corpus.methods, self.study.tau, None
        if len(taus) > 1 and any("cca_window" in self.methods[m].streams for m in methods):
            sweep = {
                "taus": taus,
                "scores": [self.scores("cca_window", CLEAN, tau) for tau in taus],
                "chosen": [self.model("cca_window", fold) for fold in self.corpus.folds],
            }
        return self.plan.add(
            "recognition.tables",
            {},
            sum(map(len, self.corpus.labels.values()))
            * len(methods)
            * len(self.media.conditions)
            / 1e6,
            ".zip",
            tokens=self.tokens,
            methods={method: self.fused(method) for method in methods},
            conditions=[condition[:2] for condition in self.media.conditions],
            sweep=sweep,
            left_out=self.corpus.left_out,
            seed=self.config.seed,
        )

    def final_model(self) -> Job | None:
        if not (self.study.final_model and self.corpus.needs):
            return None
        bank = self.bank() if "audio" in self.corpus.needs else None
        settings = {"framing": self.study.framing, "padding": self.study.padding}
        return self.add("export", {}, model=self.robust(None), bank=bank, settings=settings)
