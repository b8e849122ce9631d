# scripts/release fills in the words between @ signs, and writes the result to dist/quota.yaml.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: quota
spec:
  version: "@VERSION@"
  shortDescription: Recount resource quotas and explain refusals
  description: |
    Recounts the usage of each ResourceQuota from the objects themselves, and
    shows where the stored usage has drifted, which limits can never apply, and
    who holds the quota. It explains why a workload, a manifest or a past
    request is refused, and what would make it fit. It only reads.
  caveats: |
    This build needs glibc @GLIBC@ and libcurl 7.77, or later ones.

    For tab completion of `kubectl quota`, put one more file on your PATH:
      file="${KREW_ROOT:-$HOME/.krew}/bin/kubectl_complete-quota"
      kubectl quota completion kubectl > "$file" && chmod +x "$file"
  platforms:
    - selector:
        matchLabels:
          os: linux
          arch: "@ARCH@"
      uri: "@URI@"
      sha256: "@SHA256@"
      bin: kubectl-quota
