#include "config/base64.h"
#include "config/path.h"
#include "config/proxy.h"
#include "sandbox.h"

TEST(urls_are_taken_apart)
{
    const char *const examples[][2] = {
        {"https://Lab.invalid", "https - lab.invalid 443 "},
        {"HTTPS://lab.invalid:6443/", "https - lab.invalid 6443 "},
        {"lab.invalid:8080", "http - lab.invalid 8080 "},
        {"https://[fd00::1]:6443/k8s/c-1/?a=b#c", "https - fd00::1 6443 /k8s/c-1"},
        {"socks5://me:p@ss@proxy.invalid", "socks5 me:p@ss proxy.invalid 1080 "},
        {"https://lab.invalid/a b/%2F/c@d\n", "https - lab.invalid 443 /a%20b/%2F/c@d%0A"},
        {"https://", "the URL has no valid host"},
        {"https://[fd00::1", "the URL has no valid host"},
        {"https://[fd00::1]x", "the URL has no valid host"},
        {"https://lab\r\n.invalid", "the URL has no valid host"},
        {"https://lab.invalid:65536", "the URL's port is not a number from 1 to 65535"},
        {"https://me:s3cret/@lab.invalid", "the URL's port is not a number from 1 to 65535"},
    };
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        struct address address;
        struct error outcome;
        if (address_parse(&sandbox.arena, examples[index][0], &address, &outcome)) {
            error_write(&outcome, "%s %s %s %d %s", address.scheme, text_or(address.login, "-"),
                        address.host, address.port, address.path);
        }
        assert_string_equal(outcome.message, examples[index][1]);
    }
}

#define EXCEPT "HTTPS_PROXY=p;NO_PROXY="

TEST(proxies_are_chosen_by_the_rules_of_go)
{
    const struct {
        const char *server, *environment, *proxy_url, *expected;
    } examples[] = {
        {"https://a.test", "HTTPS_PROXY=p:3128;https_proxy=lower", NULL, "http://p:3128"},
        {"https://a.test", "HTTPS_PROXY=;https_proxy=https://lower", NULL, "https://lower"},
        {"https://a.test", "HTTP_PROXY=p;ALL_PROXY=p", NULL, "direct"},
        {"http://a.test", "HTTP_PROXY=p;HTTPS_PROXY=q", NULL, "http://p"},
        {"https://localhost", "HTTPS_PROXY=p", NULL, "direct"},
        {"https://127.3.2.1", "HTTPS_PROXY=p", NULL, "direct"},
        {"https://[::1]", "HTTPS_PROXY=p", NULL, "direct"},
        {"https://localhost", EXCEPT "*", "socks5://s", "socks5h://s"},
        {"https://a.test", EXCEPT "b.test, * ", NULL, "direct"},
        {"https://a.test", "HTTPS_PROXY=p;no_proxy=A.Test", NULL, "direct"},
        {"https://x.a.test", EXCEPT "a.test", NULL, "direct"},
        {"https://xa.test", EXCEPT "a.test", NULL, "http://p"},
        {"https://a.test", EXCEPT ".a.test,*.a.test", NULL, "http://p"},
        {"https://x.a.test", EXCEPT "*.a.test", NULL, "direct"},
        {"https://a.test", EXCEPT "a.test:443", NULL, "direct"},
        {"https://a.test", EXCEPT "a.test:80,a.test:6443", NULL, "http://p"},
        {"https://192.0.2.130", EXCEPT "192.0.2.128/25", NULL, "direct"},
        {"https://192.0.2.127", EXCEPT "192.0.2.128/25,192.0.2.0/,192.0.2.0/99,2.127", NULL,
         "http://p"},
        {"https://a.test", EXCEPT "0.0.0.0/0", NULL, "http://p"},
        {"https://192.0.2.1:6443", EXCEPT "192.0.2.1:6443", NULL, "direct"},
        {"https://[fd00::1]", EXCEPT "fd00::/8", NULL, "direct"},
        {"https://[fd00::1]", EXCEPT "fd00:0::1", NULL, "direct"},
        {"https://[fd00::1]", EXCEPT "[fd00::1]:443", NULL, "direct"},
        {"https://a.test", "HTTPS_PROXY=ftp://p", NULL,
         "HTTPS_PROXY: the scheme must be http, https or socks5"},
    };
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        sandbox_set_environment(examples[index].environment);
        struct address server;
        const struct address *proxy;
        struct error outcome = {"direct"};
        assert_true(address_parse(&sandbox.arena, examples[index].server, &server, &outcome));
        if (proxy_choose(&sandbox.arena, &server, examples[index].proxy_url, &proxy, &outcome) &&
            proxy) {
            error_write(&outcome, "%s://%s", proxy->scheme, proxy->host_port);
        }
        if (!text_equal(outcome.message, examples[index].expected)) {
            fail_msg("%s with %s: %s", examples[index].server, examples[index].environment,
                     outcome.message);
        }
    }
}

TEST(paths_are_cleaned_by_their_text)
{
    const char *const examples[][2] = {
        {"/a//b/./c/", "/a/b/c"},
        {"/a/../../b", "/b"},
        {"a/../../../b", "../../b"},
        {"a/..", "."},
        {"/", "/"},
    };
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        assert_string_equal(path_clean(&sandbox.arena, examples[index][0]), examples[index][1]);
    }
}

TEST(base64_goes_both_ways)
{
    const char *const examples[][2] = {
        {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foo", "Zm9v"}, {"\xfb\xff\xfe?", "+//+Pw=="},
    };
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        assert_string_equal(base64_encode(&sandbox.arena, examples[index][0]), examples[index][1]);
        assert_string_equal(base64_decode(&sandbox.arena, examples[index][1]), examples[index][0]);
    }
    assert_string_equal(base64_decode(&sandbox.arena, "-__-\r\nPw"), "\xfb\xff\xfe?");
    assert_null(base64_decode(&sandbox.arena, "Zm9vZ"));
    assert_null(base64_decode(&sandbox.arena, "Zg==Zg=="));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(urls_are_taken_apart),
        SANDBOX_TEST(proxies_are_chosen_by_the_rules_of_go),
        SANDBOX_TEST(paths_are_cleaned_by_their_text),
        SANDBOX_TEST(base64_goes_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
