package dev.baton.node;

import static java.util.Objects.requireNonNull;

import dev.baton.model.Survey;
import dev.baton.store.Failures;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The work loop of one life: rounds of duties, each on a fresh survey, and group commits in between. */
final class Worker {
    private static final long LEAST_PAUSE_NANOS = 10_000_000;
    private static final long RETRY_NANOS = 200_000_000;

    private final Life life;
    private final Trouble trouble;
    private final Recorder recorder;
    private final List<Function<View, Duration>> duties;
    private final List<Function<View, Duration>> lastDuties;
    private volatile @Nullable Departure departure;
    private long roundAt;
    private long lastRoundAt;
    private long retryAt;
    private long recordedAt;

    Worker(Life life) {
        this.life = life;
        this.trouble = new Trouble(life.name + "'s work", life.store);
        this.recorder = new Recorder(life);
        this.roundAt = life.clock.nanos();
        this.lastRoundAt = roundAt;
        this.retryAt = roundAt;
        this.recordedAt = roundAt;
        Agenda agenda = new Agenda(life);
        Renewer renewer = new Renewer(life);
        Intake intake = new Intake(life);
        Preempter preempter = new Preempter(life);
        Sweeper sweeper = new Sweeper(life);
        Marker marker = new Marker(life);
        Balancer balancer = new Balancer(life, marker);
        Coordinator coordinator = new Coordinator(life, marker);
        BooleanSupplier unsettled = () -> preempter.claiming() || sweeper.sweeping();
        this.duties = List.of(
                life.claims::reconcile,
                preempter::reserved,
                agenda::step,
                renewer::step,
                new Watcher(life)::step,
                sweeper::step,
                new Forfeits(life)::step,
                intake::review,
                intake::promote,
                preempter::free,
                new Claimer(life)::step,
                life.holdings::recount,
                view -> balancer.step(view, unsettled.getAsBoolean()),
                new Elector(life)::step,
                view -> coordinator.step(view, unsettled.getAsBoolean()));
        this.lastDuties = List.of(
                life.claims::reconcile, view -> requireNonNull(departure).step(view), agenda::step, renewer::step);
    }

    Life life() {
        return life;
    }

    synchronized Departure depart(long since) {
        Departure leaving = departure;
        if (leaving == null) {
            leaving = new Departure(life, since);
            departure = leaving;
            life.nudge();
        }
        return leaving;
    }

    /** Returns the nanoseconds until the next step. */
    long step() {
        if (life.over || !life.fence.open()) {
            return RETRY_NANOS;
        }
        if (life.clock.nanos() - retryAt < 0) {
            return retryAt - life.clock.nanos();
        }
        if (life.takeNudge() && lastRoundAt + LEAST_PAUSE_NANOS - roundAt < 0) {
            roundAt = lastRoundAt + LEAST_PAUSE_NANOS;
        }
        try {
            life.limit(life.store);
            record();
            if (life.clock.nanos() - roundAt >= 0) {
                round();
                trouble.over();
            }
        } catch (RuntimeException e) {
            trouble.met(e);
            retryAt = life.clock.nanos() + RETRY_NANOS;
            return RETRY_NANOS;
        }
        return Math.min(roundAt - life.clock.nanos(), recorder.dueIn());
    }

    private void record() {
        if (recorder.dueIn() <= 0) {
            attempt(() -> {
                recorder.step();
                return Pace.IDLE;
            });
            recordedAt = life.clock.nanos();
        }
    }

    private void round() {
        long began = life.clock.nanos();
        lastRoundAt = began;
        Survey survey = life.store.cluster().survey(life.incarnation);
        life.clock.observe(survey.now(), began);
        life.settings = survey.cluster().settings();
        View view = View.of(survey, life.incarnation);
        Duration pace = Pace.IDLE;
        if (view.node(life.incarnation) == null) {
            life.env.alarm().accept(Node.Loop.HEARTBEAT);
        } else {
            life.load = view.load(life.self(view));
            for (Function<View, Duration> duty : departure == null ? duties : lastDuties) {
                pace = Pace.sooner(pace, attempt(() -> duty.apply(view)));
                // Under load a group is always due, and one after every duty would put off the next poll for seconds.
                if (life.clock.nanos() - recordedAt >= LEAST_PAUSE_NANOS) {
                    record();
                }
            }
        }
        roundAt = (pace.equals(Pace.IDLE) ? began : life.clock.nanos()) + pace.toNanos();
    }

    /** One duty's trouble holds up no other, unless the database is away. */
    private Duration attempt(Supplier<Duration> duty) {
        if (life.over || !life.fence.open()) {
            throw new Fenced("this node's lease has run out");
        }
        try {
            return duty.get();
        } catch (RuntimeException e) {
            if (Failures.isOutage(e)) {
                throw e;
            }
            trouble.met(e);
            return Pace.BRISK;
        }
    }
}
