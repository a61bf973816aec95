[[ define "resources" -]]
resources {
        [[- range $name, $amount := var "resources" . ]]
        [[ $name ]] = [[ $amount ]]
        [[- end ]]
      }
[[- end ]]
