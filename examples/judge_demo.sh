#!/usr/bin/env bash
# usage: judge_demo.sh PREFRANK FOLDER
# Trains a judge of noisiness on synthetic voices and noises, and then uses it. It needs espeak-ng
# and sox. It replaces FOLDER/judge-demo.
set -euo pipefail
prefrank=$(realpath "$1")
rm -rf "${2:?}/judge-demo"
mkdir -p "$2"/judge-demo/{speech,noise}
cd "$2/judge-demo"

sentences=("The ferry leaves the north pier at ten, unless the fog is thick."
  "Please put the yellow folder back on the second shelf."
  "Nobody knew why the old clock struck thirteen that evening."
  "A cup of strong tea and a short walk will clear your head.")
voice=0
for accent in en-us en-gb en-gb-scotland; do
  for variant in m{1..7} f{1..5}; do
    for line in 0 1 2 3; do
      espeak-ng -v "$accent+$variant" -p $((25 + voice * 7 % 50)) -s $((150 + voice * 11 % 50)) \
        -w "speech/$voice-$line.wav" "${sentences[line]}"
    done
    voice=$((voice + 1))
  done
done
for colour in white pink brown; do
  for k in {1..10}; do
    sox -R -n -r 16000 -b 16 "noise/${colour}_$k.wav" synth 6 "${colour}noise" vol 0.2 \
      equalizer $((k * k * 60)) 1q 9 tremolo "0.$k" $((k * 37 % 70 + 1))
  done
done

show() {
  printf '\n$ prefrank %s\n' "$*"
  "$prefrank" "$@"
}
show pairs snr speech noise --out pairs --train 200 --validation 100 --test 300
show train pairs/pairs.csv --remix --steps 1000 --validations 5 --out judge.safetensors
show evaluate judge.safetensors pairs/pairs.csv
sox speech/4-0.wav -r 16000 clean.wav vol 0.8
sox -m clean.wav noise/pink_5.wav noisy.wav trim 0 3
show score judge.safetensors clean.wav noisy.wav
show compare judge.safetensors clean.wav noisy.wav
echo "All of this is in $PWD. The speech and the noise are synthetic."
