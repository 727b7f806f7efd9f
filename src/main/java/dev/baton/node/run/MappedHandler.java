package dev.baton.node.run;

import dev.baton.Handler;
import dev.baton.PayloadMapper;
import dev.baton.Run;
import dev.baton.Task;
import dev.baton.model.Draft;
import dev.baton.protocol.PayloadCheck;
import java.util.function.Function;

/** A handler whose payloads are checked and read with an application's mapper, and whose spawns get its defaults. */
public final class MappedHandler implements Handler {
    private final Handler handler;
    private final Handler call;
    private final PayloadMapper mapper;

    private MappedHandler(Handler handler, Handler call, PayloadMapper mapper) {
        this.handler = handler;
        this.call = call;
        this.mapper = mapper;
    }

    /**
     * The result has a check of its own only if the handler has, so that a node can still tell that there is none.
     *
     * @param intercepted calls the handler within the application's interceptors
     */
    public static Handler of(Handler handler, Handler intercepted, PayloadMapper mapper, Function<Task, Draft> drafts) {
        Handler call = run -> {
            ((BaseRun) run).mapWith(mapper, drafts);
            intercepted.run(run);
        };
        return hasCheck(handler) ? new MappedHandler(handler, call, mapper) : call;
    }

    public static boolean hasCheck(Handler handler) {
        return PayloadCheck.canRefuse(handler)
                || PayloadCheck.overridesCheck(handler, String.class, PayloadMapper.class);
    }

    @Override
    public void run(Run run) throws Exception {
        call.run(run);
    }

    @Override
    public void check(String payload) {
        handler.check(payload, mapper);
    }
}
