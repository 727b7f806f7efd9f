/** What tests stand on: real MySQL servers, a proxy that breaks connections, and real Baton processes. */
package dev.baton.testing;
