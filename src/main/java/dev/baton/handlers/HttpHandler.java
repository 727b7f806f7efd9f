package dev.baton.handlers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.Handler;
import dev.baton.Run;
import dev.baton.schedule.Durations;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Sends the request that the payload describes. A 2xx reply is success. */
final class HttpHandler implements Handler {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    private final HttpClient client = HttpClient.newBuilder()
            // By default the JDK offers to upgrade plain connections to HTTP/2, which trips up some servers.
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(CONNECT_TIMEOUT)
            .build();

    @Override
    public void check(String payload) {
        HttpCall.parse(payload);
    }

    @Override
    public void run(Run run) throws InterruptedException {
        HttpCall call = HttpCall.parse(run.payload());
        Secrets secrets = new Secrets(call);
        HttpResponse<byte[]> reply = send(call, run, secrets);
        String body = new String(reply.body(), UTF_8);
        if (reply.body().length == CappedReply.LIMIT_BYTES) {
            run.output(secrets.maskHead(body) + "\n[... the rest of the reply left out ...]");
        } else if (!body.isBlank()) {
            run.output(secrets.mask(body).stripTrailing());
        }
        String result = call + " answered " + reply.statusCode();
        switch (reply.statusCode() / 100) {
            case 2 -> run.output(result);
            case 3 -> throw new BatonException(result + ", and redirects are not followed");
            default -> throw new BatonException(result);
        }
    }

    private HttpResponse<byte[]> send(HttpCall call, Run run, Secrets secrets) throws InterruptedException {
        if (run.stopRequested()) {
            throw new BatonException(call + " was stopped before it was sent");
        }
        Future<HttpResponse<byte[]>> reply = client.sendAsync(request(call, run), info -> new CappedReply());
        try {
            run.onStop(() -> reply.cancel(true));
            // The request's own timeout would cover only the wait for the reply's headers.
            return reply.get(call.timeout().toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new BatonException(call + " gave no whole reply within " + Durations.format(call.timeout()));
        } catch (CancellationException e) {
            throw new BatonException(call + " was stopped");
        } catch (ExecutionException e) {
            // With no cause attached, as its message is not masked.
            throw new BatonException(call + " " + explain(Objects.requireNonNullElse(e.getCause(), e), secrets));
        } finally {
            reply.cancel(true);
        }
    }

    private static HttpRequest request(HttpCall call, Run run) {
        HttpRequest.Builder request = call.request()
                .setHeader("Baton-Task-Id", Long.toString(run.taskId()))
                .setHeader("Baton-Epoch", Long.toString(run.epoch()));
        if (!call.headers().containsKey("Idempotency-Key")) {
            request.header("Idempotency-Key", "baton-" + run.taskId() + "-" + run.scheduledAt());
        }
        return request.build();
    }

    private static String explain(Throwable failure, Secrets secrets) {
        if (failure instanceof CancellationException) {
            return "was stopped";
        }
        if (failure instanceof HttpConnectTimeoutException) {
            return "failed: no connection within " + Durations.format(CONNECT_TIMEOUT);
        }
        if (failure instanceof ConnectException) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof UnresolvedAddressException) {
                    return "failed: the host is unknown";
                }
            }
            return "failed: the connection was refused, or the host is unreachable";
        }
        return "failed: " + secrets.mask(failure.toString()).replaceAll("\\p{Cc}+", " ");
    }
}
