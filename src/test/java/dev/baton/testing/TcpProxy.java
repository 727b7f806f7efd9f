package dev.baton.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** A bad network, on loopback, in front of a database. */
public final class TcpProxy implements AutoCloseable {
    private static final int HEADER_BYTES = 4;
    private static final int BACKLOG = 100;

    private final TestDatabase db;
    private final ServerSocket listener;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final List<Trap> traps = new CopyOnWriteArrayList<>();
    private final List<Socket> plugs = new CopyOnWriteArrayList<>();
    private volatile InetSocketAddress target;
    private volatile Duration delay = Duration.ZERO;
    private volatile Consumer<String> watcher;
    private boolean refusing;
    private boolean silent;
    private boolean unplugged;

    public TcpProxy(TestDatabase db) {
        this.db = db;
        this.target = db.server().address();
        try {
            this.listener = new ServerSocket(0, BACKLOG, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        spawn(this::accept);
    }

    /** Without TLS, so that traps can read the statements. */
    public String url() {
        return new Server("127.0.0.1:" + listener.getLocalPort(), db.server().options(), db.user(), db.password())
                .url(db.schema(), "sslMode=DISABLED&allowPublicKeyRetrieval=true");
    }

    /** A URL with this proxy as its first host, and another as its second. The scheme is as in {@code mysql:loadbalance}. */
    public String urlWith(TcpProxy second, String scheme) {
        return url().replaceFirst("mysql(://[^/]+)", scheme + "$1,127.0.0.1:" + second.listener.getLocalPort());
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** A new pool through this proxy, closed with the database. */
    public DataSource dataSource(int size) {
        return db.pool(url(), size);
    }

    /** Closes every open connection. */
    public void cut() {
        links.forEach(Link::close);
    }

    /** Closes every open connection, and each new one at once, until {@link #restore}. */
    public synchronized void refuse() {
        refusing = true;
        cut();
    }

    /** Passes nothing, not even a close. As with TCP, what was sent meanwhile arrives after {@link #restore}. */
    public synchronized void blackHole() {
        silent = true;
    }

    /**
     * A black hole in which attempts to connect get no answer either, as if the server's cable were pulled. The system
     * drops them once the listener's queue is full. Only {@link #plugIn} ends this.
     */
    public void unplug() {
        synchronized (this) {
            unplugged = true;
        }
        // The thread that accepts takes one more from the queue, and on a busy machine it may be late.
        int dropped = 0;
        for (int i = 0; i < 2 * BACKLOG && dropped < 3; i++) {
            dropped = plug() ? 0 : dropped + 1;
        }
    }

    /** Returns whether the listener's queue had room. */
    private boolean plug() {
        Socket plug = new Socket();
        plugs.add(plug);
        try {
            plug.connect(listener.getLocalSocketAddress(), 50);
            return true;
        } catch (IOException full) {
            plugs.remove(plug);
            closeQuietly(plug);
            return false;
        }
    }

    public synchronized void plugIn() {
        unplugged = false;
        notifyAll();
    }

    /** Holds each client packet back this long, and so each round trip. */
    public void delay(Duration delay) {
        this.delay = delay;
    }

    /** Ends refusal, silence and delay. */
    public synchronized void restore() {
        refusing = false;
        silent = false;
        delay = Duration.ZERO;
        notifyAll();
    }

    /** Sends new connections to another port of the same host. */
    public void retarget(int port) {
        target = new InetSocketAddress(db.server().address().getAddress(), port);
    }

    /** Shows each client packet to the watcher and holds it meanwhile, so that a fault can strike at an exact moment. */
    public void watch(Consumer<String> watcher) {
        this.watcher = watcher;
    }

    /** Once: the next client packet with this text reaches the server, whose reply is dropped with the connection. */
    public Trap dropReplyTo(String text) {
        return dropReplyTo(text, "");
    }

    /** The same, but only on a connection that has sent {@code after} since this call. */
    public Trap dropReplyTo(String text, String after) {
        return set(new Trap(text, after, true));
    }

    /** Once: the next client packet with this text is dropped with its connection. */
    public Trap dropRequest(String text) {
        return dropRequest(text, "");
    }

    /** The same, but only on a connection that has sent {@code after} since this call. */
    public Trap dropRequest(String text, String after) {
        return set(new Trap(text, after, false));
    }

    private Trap set(Trap trap) {
        traps.add(trap);
        return trap;
    }

    @Override
    public void close() {
        closeQuietly(listener);
        refuse();
        plugIn();
        plugs.forEach(TcpProxy::closeQuietly);
    }

    private void accept() throws IOException, InterruptedException {
        while (!listener.isClosed()) {
            admit(new Link(listener.accept()));
        }
    }

    private synchronized void admit(Link link) throws InterruptedException {
        while (unplugged) {
            wait();
        }
        if (refusing || dropPlug(link.client.getPort())) {
            link.close();
        } else {
            links.add(link);
            spawn(link::serve);
        }
    }

    private boolean dropPlug(int port) {
        List<Socket> found =
                plugs.stream().filter(plug -> plug.getLocalPort() == port).toList();
        found.forEach(TcpProxy::closeQuietly);
        return plugs.removeAll(found);
    }

    /** A fault that happens once. */
    public static final class Trap {
        private final String text;
        private final String after;
        private final boolean delivers;
        private final Set<Link> primed = ConcurrentHashMap.newKeySet();
        private final AtomicBoolean sprung = new AtomicBoolean();

        private Trap(String text, String after, boolean delivers) {
            this.text = text;
            this.after = after;
            this.delivers = delivers;
        }

        public boolean sprung() {
            return sprung.get();
        }

        private boolean catches(Link link, String packet) {
            boolean ready = after.isEmpty() || primed.contains(link);
            if (packet.contains(after)) {
                primed.add(link);
            }
            return ready && packet.contains(text) && sprung.compareAndSet(false, true);
        }
    }

    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean dropsReply;

        Link(Socket client) {
            this.client = client;
        }

        void serve() throws IOException, InterruptedException {
            try {
                awaitPassage();
                server.connect(target);
                server.setTcpNoDelay(true);
                client.setTcpNoDelay(true);
                spawn(this::passReplies);
                passRequests();
            } finally {
                awaitPassage();
                close();
            }
        }

        /** Packet by packet, so that a trap sees a statement whole. */
        private void passRequests() throws IOException, InterruptedException {
            DataInputStream in = new DataInputStream(client.getInputStream());
            byte[] header = new byte[HEADER_BYTES];
            while (true) {
                in.readFully(header);
                int length = (header[0] & 0xff) | (header[1] & 0xff) << 8 | (header[2] & 0xff) << 16;
                byte[] packet = Arrays.copyOf(header, HEADER_BYTES + length);
                in.readFully(packet, HEADER_BYTES, length);
                Thread.sleep(delay.toMillis());
                if (watcher != null) {
                    watcher.accept(new String(packet, UTF_8));
                }
                awaitPassage();
                for (Trap trap : traps) {
                    if (trap.catches(this, new String(packet, UTF_8))) {
                        traps.remove(trap);
                        if (!trap.delivers) {
                            return;
                        }
                        dropsReply = true;
                        break;
                    }
                }
                server.getOutputStream().write(packet);
            }
        }

        private void passReplies() throws IOException, InterruptedException {
            try {
                byte[] buffer = new byte[16 * 1024];
                int length;
                while ((length = server.getInputStream().read(buffer)) >= 0 && !dropsReply) {
                    awaitPassage();
                    client.getOutputStream().write(buffer, 0, length);
                }
            } finally {
                awaitPassage();
                close();
            }
        }

        private void awaitPassage() throws InterruptedException {
            synchronized (TcpProxy.this) {
                while ((silent || unplugged) && !client.isClosed()) {
                    TcpProxy.this.wait();
                }
            }
        }

        void close() {
            synchronized (TcpProxy.this) {
                closeQuietly(client);
                closeQuietly(server);
                links.remove(this);
                TcpProxy.this.notifyAll();
            }
        }
    }

    private interface Pump {
        void run() throws IOException, InterruptedException;
    }

    private static void spawn(Pump pump) {
        Thread thread = new Thread(() -> {
            try {
                pump.run();
            } catch (IOException | InterruptedException e) {
                // A closed socket is how every pump ends.
            }
        });
        thread.setName("tcp-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // It is of no more use either way.
        }
    }
}
