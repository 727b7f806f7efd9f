package dev.baton.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.baton.model.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A webhook's other end. It answers with the given statuses in turn, and then with 200. */
final class Receiver implements AutoCloseable {
    final List<JsonNode> messages = new CopyOnWriteArrayList<>();
    final List<String> paths = new CopyOnWriteArrayList<>();

    private final HttpServer server;

    Receiver(int... statuses) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            int status = paths.size() < statuses.length ? statuses[paths.size()] : 200;
            JsonNode message = Json.read(new String(exchange.getRequestBody().readAllBytes(), UTF_8), JsonNode.class);
            paths.add(exchange.getRequestURI().getPath());
            if (status == 200) {
                messages.add(message);
            }
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        });
        server.start();
    }

    URI url() {
        return URI.create("http://localhost:" + server.getAddress().getPort() + "/hook");
    }

    /** Each as its kind and its task or node. */
    List<String> notices() {
        List<String> notices = new ArrayList<>();
        messages.forEach(message -> message.get("notices")
                .forEach(notice -> notices.add(notice.get("kind").asText() + " "
                        + notice.get(notice.hasNonNull("task") ? "task" : "node")
                                .asText())));
        return notices;
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
