/** The dashboard, the JSON API, probes and metrics over HTTP. Its templates are in src/main/jte. */
@NullMarked
package dev.baton.web;

import org.jspecify.annotations.NullMarked;
