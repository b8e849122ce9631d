# Completes kubectl-quota in fish.
# The answer's last line is :2 for no space, :4 for no files and :8 for extensions, added up.

function __kubectl_quota_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l lines (kubectl-quota __complete $words[2..] "$typed" 2>/dev/null)
    set -l flag (string match --regex -- '^-[^=]*=' "$typed")

    switch "$lines[-1]"
        case :0 :8
            set lines (__fish_complete_path (string replace --regex -- '^-[^=]*=' '' "$typed"))
        case '*'
            set --erase lines[-1]
    end
    string join \n -- "$flag"$lines
end

complete --command kubectl-quota --no-files --arguments '(__kubectl_quota_complete)'
