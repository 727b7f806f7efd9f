package dev.baton.bench;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jobrunr.jobs.lambdas.JobRequest;
import org.jobrunr.jobs.lambdas.JobRequestHandler;
import org.jobrunr.jobs.mappers.JobMapper;
import org.jobrunr.scheduling.JobRequestScheduler;
import org.jobrunr.server.BackgroundJobServer;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.storage.StorageProvider;
import org.jobrunr.storage.sql.common.SqlStorageProviderFactory;
import org.jobrunr.utils.mapper.jackson.JacksonJsonMapper;

/** JobRunr at its shortest poll, with no dashboard. */
public final class JobRunrContender implements Contender {
    private static final int WORKERS = 100;

    public static final class Request implements JobRequest {
        private static final long serialVersionUID = 1;

        public int index;

        @Override
        public Class<Handler> getJobRequestHandler() {
            return Handler.class;
        }
    }

    public static final class Handler implements JobRequestHandler<Request> {
        @Override
        public void run(Request request) {
            Probe.ran(Instant.now());
        }
    }

    @Override
    public String name() {
        return "JobRunr";
    }

    @Override
    public int expectedRate() {
        return 1000;
    }

    @Override
    public Duration shortestPeriod() {
        return Duration.ofSeconds(5);
    }

    private static StorageProvider storage(Schema schema, int connections) {
        StorageProvider storage = SqlStorageProviderFactory.using(schema.pool(connections));
        storage.setJobMapper(new JobMapper(new JacksonJsonMapper()));
        return storage;
    }

    @Override
    public void createTables(Schema schema) {
        storage(schema, 2).close();
    }

    @Override
    public AutoCloseable start(Schema schema, String node, Tuning tuning) {
        BackgroundJobServerConfiguration settings =
                BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
                        .andName(node);
        if (tuning != Tuning.DEFAULTS) {
            settings.andPollIntervalInSeconds(5).andWorkerCount(WORKERS);
        }
        BackgroundJobServer server =
                new BackgroundJobServer(storage(schema, WORKERS + 4), new JacksonJsonMapper(), null, settings);
        server.start();
        return server::stop;
    }

    @Override
    public void addOneOffs(Schema schema, int count) {
        new JobRequestScheduler(storage(schema, 2))
                .enqueue(Stream.generate(Request::new).limit(count));
    }

    /** It has no way to set a phase or a first instant. */
    @Override
    public void addRecurring(Schema schema, int count, Duration period, Instant first) {
        JobRequestScheduler client = new JobRequestScheduler(storage(schema, 8));
        IntStream.range(0, count)
                .parallel()
                .forEach(i -> client.scheduleRecurrently("task-" + i, period, new Request()));
    }
}
