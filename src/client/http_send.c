#include <fcntl.h>
#include <stdlib.h>

#include "base/text.h"
#include "client/http_private.h"

enum {
    CONNECT_TIMEOUT_MS = 10000,
    KEEPALIVE_IDLE_SECONDS = 15,
    KEEPALIVE_INTERVAL_SECONDS = 5,
    STREAM_BUFFER_SIZE = 4 << 20, /* a whole page of compressed pods, twice over */
};

const char *http_send_method(const struct http_request *request)
{
    static const char *const names[] = {
        [HTTP_GET] = "GET",
        [HTTP_DRY_RUN_POST] = "POST",
        [HTTP_DRY_RUN_PATCH] = "PATCH",
    };
    return names[request->method];
}

bool http_send_check_header(const char *name, const char *value, struct error *error)
{
    for (; value && *value; value++) {
        if (((unsigned char)*value < ' ' && *value != '\t') || *value == 0x7f) {
            return error_set(
                error, "the value for the %s header holds a line break or control character", name);
        }
    }
    return true;
}

static bool add_header(struct arena *scratch, struct http_transfer *transfer, const char *name,
                       const char *value)
{
    if (value) {
        /* To libcurl "Name:" means no such header, and "Name;" an empty one. */
        const char *line = value[strspn(value, " \t")]
                               ? arena_printf(scratch, "%s: %s", name, value)
                               : arena_printf(scratch, "%s;", name);
        transfer->headers = curl_slist_append(transfer->headers, line);
    }
    return http_send_check_header(name, value, &transfer->request->error);
}

static bool set_headers(struct arena *scratch, struct http_transfer *transfer)
{
    const struct connection *connection = transfer->http->connection;
    const struct http_request *request = transfer->request;
    transfer->headers = curl_slist_append(NULL, "Expect:");
    bool safe = add_header(scratch, transfer, "Host", connection->address.host_port) &&
                add_header(scratch, transfer, "User-Agent", "kubectl-quota/" QUOTA_VERSION) &&
                add_header(scratch, transfer, "Accept", request->accept) &&
                add_header(scratch, transfer, "Content-Type", request->body_type) &&
                add_header(scratch, transfer, "Authorization",
                           transfer->http->login.credentials.authorization);
    LIST_EACH (header, connection->impersonation) {
        safe = safe && add_header(scratch, transfer, header->name, header->value);
    }
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers);
    return safe;
}

static void add_parameter(struct buffer *url, const char *parameter)
{
    buffer_printf(url, "%c%s", strchr(buffer_text(url), '?') ? '&' : '?', parameter);
}

static bool set_url(struct arena *scratch, struct http_transfer *transfer)
{
    const struct connection *connection = transfer->http->connection;
    const struct address *address = &connection->address;
    struct http_request *request = transfer->request;
    /* After a "#", dryRun would never reach the server. */
    if (*request->path != '/' || strchr(request->path, '#')) {
        return error_set(&request->error, "not an escaped path: %s", request->path);
    }
    /* libcurl verifies the name in the URL; set_route says where that name is to be found. */
    const char *host = text_or(connection->tls_server_name, address->host);
    struct buffer url = {0};
    buffer_printf(&url, "%s://%s:%d", address->scheme, address_url_host(scratch, host),
                  address->port);
    if (transfer->location) {
        buffer_add(&url, transfer->location);
    } else {
        buffer_printf(&url, "%s%s", address->path, request->path);
    }
    if (request->method != HTTP_GET) {
        add_parameter(&url, "dryRun=All");
    }
    if (connection->timeout_ms && !request->endless && !transfer->location) {
        add_parameter(&url,
                      arena_printf(scratch, "timeout=%lldms", (long long)connection->timeout_ms));
    }
    curl_easy_setopt(transfer->easy, CURLOPT_URL, buffer_finish(&url, scratch));
    curl_easy_setopt(transfer->easy, CURLOPT_PATH_AS_IS, 1L);
    return true;
}

static void set_route(struct arena *scratch, const struct http *http, CURL *easy)
{
    const struct address *proxy = http->connection->proxy;
    /* Both are always set, or libcurl would apply its own reading of the environment. */
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_PROXY,
                     proxy ? arena_printf(scratch, "%s://%s:%d", proxy->scheme,
                                          address_url_host(scratch, proxy->host), proxy->port)
                           : "");
    if (proxy) {
        curl_easy_setopt(easy, CURLOPT_PROXYUSERPWD, proxy->login);
        curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    }
    curl_easy_setopt(easy, CURLOPT_CONNECT_TO, http->real_server);
}

static void set_pem(CURL *easy, CURLoption option, const char *pem)
{
    if (pem) {
        struct curl_blob blob = {(void *)pem, strlen(pem), CURL_BLOB_COPY};
        curl_easy_setopt(easy, option, &blob);
    }
}

struct trust_options {
    CURLoption authority, file, folder, verify_peer, verify_host;
};

static void set_trust(const struct connection *connection, CURL *easy, struct trust_options options)
{
    if (connection->authority || connection->insecure) {
        /* Left alone, libcurl would trust its built-in file and folder too, and slowly load them.
         */
        curl_easy_setopt(easy, options.file, NULL);
        curl_easy_setopt(easy, options.folder, NULL);
        set_pem(easy, options.authority, connection->authority);
        curl_easy_setopt(easy, options.verify_peer, connection->insecure ? 0L : 1L);
        curl_easy_setopt(easy, options.verify_host, connection->insecure ? 0L : 2L);
        return;
    }
    if (text_is_set(getenv("SSL_CERT_FILE"))) {
        curl_easy_setopt(easy, options.file, getenv("SSL_CERT_FILE"));
    }
    if (text_is_set(getenv("SSL_CERT_DIR"))) {
        curl_easy_setopt(easy, options.folder, getenv("SSL_CERT_DIR"));
    }
}

static void set_tls(const struct http *http, CURL *easy)
{
    set_trust(http->connection, easy,
              (struct trust_options){CURLOPT_CAINFO_BLOB, CURLOPT_CAINFO, CURLOPT_CAPATH,
                                     CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST});
    /* kubectl holds an https proxy to the cluster's authorities too. */
    set_trust(http->connection, easy,
              (struct trust_options){CURLOPT_PROXY_CAINFO_BLOB, CURLOPT_PROXY_CAINFO,
                                     CURLOPT_PROXY_CAPATH, CURLOPT_PROXY_SSL_VERIFYPEER,
                                     CURLOPT_PROXY_SSL_VERIFYHOST});
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    /* libcurl reuses a connection only for the same certificate, so a renewed one takes effect. */
    set_pem(easy, CURLOPT_SSLCERT_BLOB, http->login.credentials.certificate);
    set_pem(easy, CURLOPT_SSLKEY_BLOB, http->login.credentials.key);
}

static int keep_socket_from_plugins(void *context, curl_socket_t socket, curlsocktype purpose)
{
    (void)context;
    (void)purpose;
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
}

static void set_transport(const struct connection *connection, CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, keep_socket_from_plugins);
    /* Wait to learn whether the first connection is HTTP/2, rather than open one for each request.
     */
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)address_is_secure(&connection->address));
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING,
                     connection->disable_compression ? NULL : "gzip");
    /* While libcurl 7.88 reads for one HTTP/2 stream, it files the others' bytes in their buffers.
     * One that fills up is left waiting, for good if that was its last frame. Only the pages that
     * are used cost memory. */
    if (address_is_secure(&connection->address)) {
        curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)STREAM_BUFFER_SIZE);
    }
    /* --request-timeout covers connecting too, and the poll loop enforces it. */
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
                     connection->has_timeout ? 0L : (long)CONNECT_TIMEOUT_MS);
    /* Only probes can tell a quiet watch from one whose peer has vanished. */
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_IDLE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_INTERVAL_SECONDS);
}

bool http_send_prepare(struct http_transfer *transfer)
{
    const struct http_request *request = transfer->request;
    CURL *easy = transfer->easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, http_receive_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, http_receive_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    if (request->method != HTTP_GET) {
        /* Copied, because a cancelled request may be freed before libcurl lets go of it. */
        curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, text_or(request->body, ""));
        curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, http_send_method(request));
    }
    struct arena scratch = {0};
    set_transport(transfer->http->connection, easy);
    set_route(&scratch, transfer->http, easy);
    set_tls(transfer->http, easy);
    bool prepared = set_url(&scratch, transfer) && set_headers(&scratch, transfer);
    arena_free(&scratch);
    return prepared;
}
